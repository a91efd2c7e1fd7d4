// Rules in a form that can be stored and compiled again: names and text, and no pointers.
#pragma once

#include <memory>

#include "core/rules/rule.h"

namespace graft {

struct StoredFile;
using StoredFilePtr = std::shared_ptr<const StoredFile>;

/// A rule file as it was when its rules were applied.
struct StoredFile {
  std::string name, text;
  /// The user's files that it imports, each with the name that it writes.
  std::vector<std::pair<std::string, StoredFilePtr>> imports;
  /// Python is never stored. `name` is then its file or module, and `text` its hash.
  bool isPython = false;

  bool operator==(const StoredFile& other) const;
};

/// Rules in order of precedence, with all the text that Graft does not bring itself.
struct RuleList {
  struct Entry {
    std::string name;
    /// Null for a built-in rule.
    StoredFilePtr file;
  };
  std::vector<Entry> entries;
  /// The built-in files whose text the user had changed.
  std::vector<StoredFilePtr> edited;

  /// Leaves out the searches, which change nothing.
  static RuleList of(const Rules& rules);
  bool operator==(const RuleList& other) const;
};

}  // namespace graft
