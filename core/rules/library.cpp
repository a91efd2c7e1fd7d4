#include "core/rules/library.h"

#include <numeric>
#include <ranges>
#include <unordered_map>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/ops/definition.h"
#include "core/python/origin.h"
#include "core/rules/compile.h"
#include "core/rules/parser.h"
#include "core/rules/python_rule.h"

namespace graft {
namespace {

/// It imports all other built-in files, and names the sets.
constexpr std::string_view rootOfBuiltIns = "sets.graft";

void requireSoundBuiltIns(const Diagnostics& diagnostics) {
  if (diagnostics.errorCount() > 0) fail("the built-in rules have errors:\n{}", diagnostics.render());
}

/// Reports helpers that call themselves, and chains of calls that are too long to follow by recursion.
class CallCheck {
 public:
  explicit CallCheck(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  /// Returns the number of helpers in the longest chain that starts with this one, or less after an error.
  size_t check(const Function& function) {
    constexpr size_t longestChain = 32;
    if (const auto known = lengths_.find(&function); known != lengths_.end()) return known->second;
    size_t length = 0;
    if (contains(open_, &function)) {
      diagnostics_.error(function.span, "`{}` calls itself, so it might never end", function.name);
    } else {
      open_.push_back(&function);
      if (open_.size() <= longestChain) length = 1 + longestIn(function.body);
      if (open_.size() > longestChain || length > longestChain) {
        diagnostics_.error(function.span, "`{}` is in a chain of more than {} helpers", function.name, longestChain);
        length = 0;
      }
      open_.pop_back();
    }
    return lengths_[&function] = length;
  }

 private:
  size_t longestIn(const Expr& expr) {
    size_t length = expr.function ? check(*expr.function) : 0;
    for (const Expr& item : expr.items) length = std::max(length, longestIn(item));
    return length;
  }

  Diagnostics& diagnostics_;
  std::vector<const Function*> open_;
  std::unordered_map<const Function*, size_t> lengths_;
};

}  // namespace

void RuleChoice::prefer(const std::string& item) {
  if (rules.empty() && queries.empty()) rules = {"default"};
  if (!contains(rules, item)) rules.insert(rules.begin(), item);
}

struct Library::Module {
  Source source;
  Path identity;
  bool finished = false, stored = false;
  FileSyntax syntax;
  Definitions definitions;
  std::list<Rule> ownRules;
  std::list<RuleSet> ownSets;
  /// With the imported ones.
  Rules rules;
  std::vector<const RuleSet*> sets;

  /// For the first file of a Python module: that, and the files that hold its rules.
  std::shared_ptr<python::Module> code;
  std::vector<const Source*> sources;
};

Library::Library() : parseBuiltIn_(parseOutline) { loadBuiltIns(); }

Library::Library(std::map<std::string, std::string> overrides)
    : overrides_(std::move(overrides)), parseBuiltIn_(parseFile) {
  loadBuiltIns();
}

Library::~Library() = default;

void Library::loadBuiltIns() {
  loadBuiltIn(rootOfBuiltIns);
  requireSoundBuiltIns(diagnostics_);
}

Rules Library::completed(Rules rules) const {
  const std::scoped_lock lock(outlinesMutex_);
  Diagnostics diagnostics;
  for (const Rule* rule : rules) {
    if (!rule->span.source->builtIn || rule->isPass || !rule->equations.empty()) continue;
    Module& home = **std::ranges::find(modules_, rule->span.source, [](const auto& module) { return &module->source; });
    *findNamed(home.ownRules, rule->name) =
        compileRule(parseRule(rule->span, diagnostics), home.definitions, diagnostics);
  }
  requireSoundBuiltIns(diagnostics);
  return rules;
}

Library::Module* Library::loadBuiltIn(std::string_view name) {
  for (const auto& module : modules_) {
    if (module->source.builtIn && module->source.name == name) return module.get();
  }
  const auto files = resources();
  const Resource* file = findNamed(files, fmt::format("rules/{}", name));
  return file ? &compile({std::string(name), std::string(file->content), true}, parseBuiltIn_) : nullptr;
}

Library::Module* Library::load(const Path& path) {
  constexpr uint64_t largestFile = 16U << 20U;
  std::error_code ignored;
  const Path identity = std::filesystem::weakly_canonical(path, ignored);
  for (const auto& module : modules_) {
    if (!identity.empty() && module->identity == identity && !python::isFile(module->source.name)) return module.get();
  }
  if (overrides_.contains(path.string()) || overrides_.contains(identity.string()))
    return &compile({path.string(), {}}, parseFile);
  if (InputFile(path).size() > largestFile)
    fail("{} is larger than {}, the limit for a rule file", path.string(), byteSize(largestFile));
  std::string text = decodeText(readFile(path));
  if (contains(text, '\0'))
    fail("{} is not a rule file: it is not text, or is UTF-16 without a byte order mark", path.string());
  return &compile({path.string(), std::move(text)}, parseFile);
}

Library::Module& Library::compile(Source source, FileSyntax (*parse)(const Source&, Diagnostics&), bool stored) {
  Module& module = *modules_.emplace_back(std::make_unique<Module>(std::move(source)));
  std::error_code ignored;
  module.stored = stored;
  if (!module.source.builtIn && !stored)
    module.identity = std::filesystem::weakly_canonical(module.source.name, ignored);
  auto unsaved = overrides_.find(module.source.name);
  if (unsaved == overrides_.end() && !module.identity.empty()) unsaved = overrides_.find(module.identity.string());
  if (unsaved != overrides_.end() && !stored) module.source.text = unsaved->second;
  module.syntax = parse(module.source, diagnostics_);
  // Names are looked up by walking these lists.
  constexpr size_t mostDefinitions = 5000;
  if (const FileSyntax& file = module.syntax;
      file.rules.size() + file.sets.size() + file.patterns.size() + file.functions.size() + file.operators.size() >
      mostDefinitions) {
    diagnostics_.error({&module.source}, "this file has more than {} definitions", mostDefinitions);
    module.syntax = FileSyntax();
  }
  for (const Mention& path : module.syntax.imports) import(module, path);
  define(module);
  for (RuleSyntax& syntax : module.syntax.rules) {
    if (findNamed(module.ownRules, syntax.name) || findNamed(module.syntax.sets, syntax.name)) {
      diagnostics_.error(syntax.nameSpan, "this file has another rule or set named `{}`", syntax.name);
    }
    std::erase_if(module.rules, [&](const Rule* imported) { return imported->name == syntax.name; });
    module.rules.push_back(
        &module.ownRules.emplace_back(compileRule(std::move(syntax), module.definitions, diagnostics_)));
  }
  std::vector<const SetSyntax*> open;
  for (const SetSyntax& set : module.syntax.sets) resolveSet(module, set, open);
  module.finished = true;
  return module;
}

void Library::import(Module& module, const Mention& path) {
  constexpr ptrdiff_t deepestImport = 100;
  if (std::ranges::count_if(modules_, [](const auto& open) { return !open->finished; }) > deepestImport) {
    diagnostics_.error(path.span, "imports are nested more than {} deep", deepestImport);
    return;
  }
  const Module* other = nullptr;
  try {
    const Path beside = Path(module.source.name).parent_path() / path.name;
    std::error_code ignored;
    if (module.stored) {
      other = storedImport(module.source, path.name);
    } else if (module.source.builtIn || !std::filesystem::exists(beside, ignored)) {
      other = loadBuiltIn(path.name);
    }
    if (!other) other = load(beside);
  } catch (const Error& error) {
    diagnostics_.error(path.span, "{}", error.what());
    return;
  }
  if (!other->finished) {
    diagnostics_.error(path.span, "these files import each other");
    return;
  }
  addOnce(module.source.imports, {path.name, &other->source});
  for (const auto& [name, pattern] : other->definitions.patterns) module.definitions.patterns[name] = pattern;
  for (const auto& [name, function] : other->definitions.functions) module.definitions.functions[name] = function;
  module.definitions.homes.insert(other->definitions.homes.begin(), other->definitions.homes.end());
  for (const Op op : other->definitions.operators) {
    const OperatorDefinition* earlier = module.definitions.declared(op.definedAs(nullptr)).definition();
    if (earlier && earlier->meaning != op.definition()->meaning) {
      diagnostics_.warning(path.span, "{} declares `{}` otherwise; this import hides that", earlier->file, op.name());
    }
    std::erase(module.definitions.operators, op);
    module.definitions.operators.push_back(op);
  }
  for (const Rule* rule : other->rules) addOnce(module.rules, rule);
  for (const RuleSet* set : other->sets) addOnce(module.sets, set);
}

const Library::Module* Library::storedImport(const Source& source, const std::string& name) {
  for (const auto& module : modules_) {
    if (contains(source.imports, std::pair<std::string, const Source*>(name, &module->source))) return module.get();
  }
  if (const Module* builtIn = loadBuiltIn(name)) return builtIn;
  fail("{} is not among the stored files", name);
}

void Library::define(Module& module) {
  Definitions& definitions = module.definitions;
  for (const NamedPattern& pattern : module.syntax.patterns) {
    if (findNamed(module.syntax.patterns, pattern.name) != &pattern)
      diagnostics_.error(pattern.span, "`{}` is defined twice", pattern.name);
    definitions.patterns[pattern.name] = &pattern;
    definitions.homes[&pattern] = &definitions;
  }
  for (const Function& function : module.syntax.functions) {
    if (findNamed(module.syntax.functions, function.name) != &function)
      diagnostics_.error(function.span, "`{}` is defined twice", function.name);
    definitions.functions[function.name] = &function;
  }
  for (const OperatorSyntax& own : module.syntax.operators) std::erase(definitions.operators, own.op);
  for (Function& function : module.syntax.functions) compileFunction(function, definitions, diagnostics_);
  CallCheck calls(diagnostics_);
  for (const Function& function : module.syntax.functions) calls.check(function);
  defineOperators(module.syntax, definitions, diagnostics_);
}

void Library::resolveSet(Module& module, const SetSyntax& syntax, std::vector<const SetSyntax*>& open) {
  if (findNamed(module.ownSets, syntax.name)) return;
  open.push_back(&syntax);
  RuleSet set{syntax.name, syntax.doc};
  for (const Mention& member : syntax.members) {
    // A set that names itself extends the imported or built-in one of that name.
    const SetSyntax* sibling = member.name == syntax.name ? nullptr : findNamed(module.syntax.sets, member.name);
    if (sibling && contains(open, sibling)) {
      diagnostics_.error(member.span, "the sets `{}` and `{}` contain each other", syntax.name, member.name);
      continue;
    }
    constexpr size_t deepestSet = 100;
    if (sibling && open.size() >= deepestSet) {
      diagnostics_.error(member.span, "sets are nested more than {} deep", deepestSet);
      continue;
    }
    if (sibling) resolveSet(module, *sibling, open);
    const std::optional<Rules> rules = find(member.name, &module);
    if (!rules)
      diagnostics_.error(member.span, "unknown rule or set `{}`{}", member.name, suggestion(member.name, names()));
    for (const Rule* rule : rules.value_or(Rules())) addOnce(set.rules, rule);
  }
  open.pop_back();
  module.sets.insert(module.sets.begin(), &module.ownSets.emplace_back(std::move(set)));
}

std::optional<Rules> Library::find(std::string_view name, const Module* module) const {
  std::vector<const Module*> places;
  if (module) places.push_back(module);
  for (const auto& other : std::views::reverse(modules_)) {
    if (!module || other->source.builtIn) places.push_back(other.get());
  }
  for (const Module* place : places) {
    for (const RuleSet* set : place->sets) {
      if (set->name == name) return set->rules;
    }
    for (const Rule* rule : place->rules) {
      if (rule->name == name) return Rules{rule};
    }
  }
  return std::nullopt;
}

std::vector<std::string> Library::names() const {
  std::vector<std::string> result;
  for (const auto& module : modules_) {
    append(result, mapped(module->ownRules, &Rule::name));
    append(result, mapped(module->ownSets, &RuleSet::name));
  }
  return result;
}

Rules Library::addFile(const Path& path) {
  const Module& module = *load(path);
  if (module.rules.empty() && module.definitions.operators.empty() && diagnostics_.errorCount() == 0)
    diagnostics_.warning({&module.source}, "this file has no rule");
  return completed(module.rules);
}

Rules Library::addText(const std::string& name, const std::string& text) {
  return completed(compile({name, text}, parseFile).rules);
}

std::pair<const Source*, Rules> Library::addStored(Source source) {
  const Module& module = compile(std::move(source), parseFile, true);
  return {&module.source, completed(module.rules)};
}

Rules Library::addPython(const std::shared_ptr<python::Module>& code, const std::string& name) {
  const python::Module::Contents& contents = code->contents();
  const auto known = std::ranges::find(modules_, code, &Module::code);
  Module* first = known == modules_.end() ? nullptr : known->get();
  for (const python::Module::File& file : first ? std::span<const python::Module::File>() : contents.files) {
    Module& module =
        *modules_.emplace_back(std::make_unique<Module>(Source{file.name, file.text}, resolved(file.name), true));
    if (!first) first = &module;
    first->sources.push_back(&module.source);
  }
  first->code = code;

  std::vector<size_t> wanted(contents.rules.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  if (!name.empty()) {
    const auto found = contents.selections.find(name);
    if (found == contents.selections.end()) {
      fail("{} has no onnxscript rule, list or set `{}`{}", code->origin(), name,
           suggestion(name, mapped(contents.selections, [](const auto& entry) { return entry.first; })));
    }
    wanted = found->second;
  }
  if (wanted.empty()) diagnostics_.warning({&first->source}, "this file has no onnxscript rule at its top level");
  Rules rules;
  for (const size_t index : wanted) {
    const Rule* rule = findNamed(first->ownRules, contents.rules.at(index).name);
    if (std::optional<Rule> fresh =
            rule ? std::nullopt : compilePythonRule({code, index, first->sources}, diagnostics_))
      first->rules.push_back(rule = &first->ownRules.emplace_back(std::move(*fresh)));
    if (rule) rules.push_back(rule);
  }
  return rules;
}

Rules Library::resolve(const std::string& item) {
  if (const auto choice = python::Choice::of(item))
    return addPython(python::Module::load(choice->origin), choice->name);
  if (extensionOf(item) == ".graft") return addFile(item);
  if (auto rules = find(item, nullptr)) return std::move(*rules);
  const size_t colon = item.rfind(':');
  if (colon != std::string::npos && extensionOf(item.substr(0, colon)) == ".graft") {
    if (auto rules = find(item.substr(colon + 1), load(item.substr(0, colon)))) return std::move(*rules);
    fail("{} has no rule or set `{}`", item.substr(0, colon), item.substr(colon + 1));
  }
  if (std::error_code ignored; item.find('/') != std::string::npos || std::filesystem::is_regular_file(item, ignored))
    return addFile(item);
  const std::string hint = suggestion(item, names());
  fail("there is no rule, set or file `{}`{}", item, hint.empty() ? "; `graft rules` lists them" : hint);
}

Rules Library::choose(const RuleChoice& choice) {
  Rules chosen;
  const auto add = [&](const Rules& rules) {
    for (const Rule* rule : rules) addOnce(chosen, rule);
  };
  if (choice.rules.empty() && choice.queries.empty()) add(resolve("default"));
  for (const std::string& item : choice.rules) add(resolve(item));
  for (const std::string& query : choice.queries) add(compile({std::string(querySourceName), query}, parseQuery).rules);
  for (const std::string& item : choice.skip) {
    const Rules skipped = resolve(item);
    std::erase_if(chosen, [&](const Rule* rule) { return rule->name == item || contains(skipped, rule); });
  }
  if (diagnostics_.errorCount() > 0) {
    const auto listed = std::ranges::count(diagnostics_.sorted(), Diagnostic::Severity::Error, &Diagnostic::severity);
    fail("{} in the rules:\n{}", counted(listed, "error"), diagnostics_.render());
  }
  lintOrder(completed(chosen), diagnostics_);
  lintImports(chosen, operators(), diagnostics_);
  return chosen;
}

std::vector<Path> Library::files() const {
  std::vector<Path> paths;
  for (const auto& module : modules_) {
    if (std::error_code ignored; std::filesystem::is_regular_file(module->identity, ignored))
      paths.push_back(module->identity);
    if (module->code) append(paths, module->code->contents().imported);
  }
  return paths;
}

const Definitions& Library::definitionsOf(const Source& source) const {
  for (const auto& module : modules_) {
    if (&module->source == &source) return module->definitions;
  }
  fail("{} is not among the loaded rule files", source.name);
}

std::vector<Op> Library::operators() const {
  std::vector<Op> all;
  for (const auto& module : modules_) {
    for (const Op op : module->definitions.operators) addOnce(all, op);
  }
  return all;
}

Rules Library::builtInRules() const { return completed(modules_.front()->rules); }

Rules Library::foldingPasses() const {
  const std::scoped_lock lock(outlinesMutex_);
  Rules passes = modules_.front()->rules;
  std::erase_if(passes, [](const Rule* rule) { return !rule->isPass || !rule->name.starts_with("fold_"); });
  return passes;
}

std::vector<const RuleSet*> Library::builtInSets() const {
  completed(modules_.front()->rules);
  return mapped(modules_.front()->ownSets, [](const RuleSet& set) { return &set; });
}

const RuleSet& Library::builtInSet(std::string_view name) const {
  const RuleSet* set = findNamed(modules_.front()->ownSets, name);
  GRAFT_ASSERT(set);
  completed(set->rules);
  return *set;
}

}  // namespace graft
