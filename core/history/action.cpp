#include "core/history/action.h"

#include "core/base/algorithm.h"
#include "core/base/resources.h"

namespace graft {
namespace {

bool isAsShipped(const Source& source) {
  const auto files = resources();
  const Resource* shipped = findNamed(files, "rules/" + source.name);
  return shipped && shipped->content == source.text;
}

class Recorder {
 public:
  explicit Recorder(RuleList& list) : list_(list) {}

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

 private:
  RuleList& list_;
  std::map<const Source*, StoredFilePtr> files_;
};

}  // namespace

bool StoredFile::operator==(const StoredFile& other) const {
  const auto same = [](const auto& a, const auto& b) {
    return a.first == b.first && (a.second == b.second || *a.second == *b.second);
  };
  return name == other.name && text == other.text && std::ranges::equal(imports, other.imports, same);
}

RuleList RuleList::of(const Rules& rules) {
  RuleList list;
  Recorder recorder(list);
  for (const Rule* rule : rules) {
    if (rule->changesModel()) list.entries.emplace_back(rule->name, recorder.record(*rule->span.source));
  }
  return list;
}

std::string ChosenSite::text() const {
  return fmt::format("`{}` at {}{}{}", rule, node, scope.empty() ? "" : " in ", scope);
}

}  // namespace graft
