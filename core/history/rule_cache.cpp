#include "core/history/rule_cache.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/python/python_module.h"

namespace graft {

RuleCache::Compiled RuleCache::compile(Variant& cache, const StoredFilePtr& file) {
  for (const Compiled& known : cache.files) {
    if (known.file == file || *known.file == *file) return known;
  }
  if (file->isPython)
    return cache.files.emplace_back(file, nullptr,
                                    cache.library->addPython(python::Module::recorded(file->name, file->text)));
  Source source{file->name, file->text};
  for (const auto& [written, other] : file->imports) source.imports.emplace_back(written, compile(cache, other).source);
  auto [compiled, rules] = cache.library->addStored(std::move(source));
  const Diagnostics& diagnostics = cache.library->diagnostics();
  if (diagnostics.errorCount() > 0)
    fail("{} in the recorded rules:\n{}", counted(diagnostics.errorCount(), "error"), diagnostics.render());
  return cache.files.emplace_back(file, compiled, std::move(rules));
}

Rules RuleCache::compile(const RuleList& list) {
  std::map<std::string, std::string> edited;
  for (const StoredFilePtr& file : list.edited) edited[file->name] = file->text;
  Variant& cache = variants_[edited];
  if (!cache.library) cache.library = std::make_unique<Library>(edited);
  const std::vector<const RuleSet*> sets = cache.library->builtInSets();

  Rules chosen;
  for (const auto& [name, file] : list.entries) {
    const Rules candidates = file ? compile(cache, file).rules : cache.library->builtInRules();
    const auto rule = std::ranges::find(candidates, name, &Rule::name);
    const auto set = file ? sets.end() : std::ranges::find(sets, name, &RuleSet::name);
    if (rule == candidates.end() && set == sets.end()) {
      fail("{} has no rule `{}`{}", file ? file->name : "Graft " GRAFT_VERSION, name,
           suggestion(name, mapped(candidates, &Rule::name)));
    }
    for (const Rule* item : rule != candidates.end() ? Rules{*rule} : (*set)->rules) addOnce(chosen, item);
  }
  return chosen;
}

}  // namespace graft
