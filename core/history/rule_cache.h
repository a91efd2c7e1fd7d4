#pragma once

#include "core/history/rule_list.h"
#include "core/rules/library.h"

namespace graft {

/// Compiles recorded rules again, without reading a file, and keeps them for as long as it lives.
class RuleCache {
 public:
  /// A built-in set may stand for its rules. Throws if a file has errors or a rule is unknown.
  Rules compile(const RuleList& list);

 private:
  struct Compiled {
    StoredFilePtr file;
    const Source* source;
    Rules rules;
  };
  struct Variant {
    std::unique_ptr<Library> library;
    std::vector<Compiled> files;
  };

  static Compiled compile(Variant& cache, const StoredFilePtr& file);

  /// By the text of the built-in files that were edited.
  std::map<std::map<std::string, std::string>, Variant> variants_;
};

}  // namespace graft
