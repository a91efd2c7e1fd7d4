#include "core/history/rule_list.h"

#include <set>

#include "core/base/algorithm.h"
#include "core/base/resources.h"
#include "core/rules/python_rule.h"

namespace graft {
namespace {

bool isAsShipped(const Source& source) {
  const auto files = resources();
  const Resource* shipped = findNamed(files, "rules/" + source.name);
  return shipped && shipped->content == source.text;
}

class FileCollector {
 public:
  explicit FileCollector(RuleList& list) : list_(list) {}

  /// Null for a built-in file.
  StoredFilePtr record(const Source& source) {
    if (const auto found = files_.find(&source); found != files_.end()) return found->second;
    std::vector<std::pair<std::string, StoredFilePtr>> imports;
    for (const auto& [written, other] : source.imports) {
      if (StoredFilePtr file = record(*other)) imports.emplace_back(written, std::move(file));
    }
    if (!source.builtIn) return files_[&source] = std::make_shared<StoredFile>(source.name, source.text, imports);
    if (!isAsShipped(source)) list_.edited.push_back(std::make_shared<StoredFile>(source.name, source.text));
    return files_[&source] = nullptr;
  }

  StoredFilePtr record(const python::Module& code) {
    StoredFilePtr& file = modules_[&code];
    if (!file)
      file = std::make_shared<StoredFile>(
          StoredFile{.name = code.origin(), .text = code.contents().hash, .isPython = true});
    return file;
  }

 private:
  RuleList& list_;
  std::map<const python::Module*, StoredFilePtr> modules_;
  std::map<const Source*, StoredFilePtr> files_;
};

using FilePairs = std::set<std::pair<const StoredFile*, const StoredFile*>>;

/// `seen` keeps a file that is imported along many paths from being compared once for each.
bool areEqual(const StoredFile& a, const StoredFile& b, FilePairs& seen) {
  if (&a == &b || !seen.emplace(&a, &b).second) return true;
  const auto same = [&](const auto& x, const auto& y) {
    return x.first == y.first && areEqual(*x.second, *y.second, seen);
  };
  return a.name == b.name && a.text == b.text && a.isPython == b.isPython &&
         std::ranges::equal(a.imports, b.imports, same);
}

}  // namespace

bool StoredFile::operator==(const StoredFile& other) const {
  FilePairs seen;
  return areEqual(*this, other, seen);
}

bool RuleList::operator==(const RuleList& other) const {
  FilePairs seen;
  const auto sameFile = [&](const StoredFilePtr& a, const StoredFilePtr& b) {
    return a && b ? areEqual(*a, *b, seen) : a == b;
  };
  const auto sameEntry = [&](const Entry& a, const Entry& b) { return a.name == b.name && sameFile(a.file, b.file); };
  return std::ranges::equal(entries, other.entries, sameEntry) && std::ranges::equal(edited, other.edited, sameFile);
}

RuleList RuleList::of(const Rules& rules) {
  RuleList list;
  FileCollector collector(list);
  for (const Rule* rule : rules) {
    if (!rule->changesModel()) continue;
    list.entries.emplace_back(
        rule->name, rule->python ? collector.record(*rule->python->module) : collector.record(*rule->span.source));
  }
  return list;
}

}  // namespace graft
