// What a user asked for, in a form that can be stored and done again: with names and text, and no ids or pointers.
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
};

/// One site of one rule. The names are printable().
struct ChosenSite {
  std::string rule, node, scope;
  /// The nodes of the match, which tell it from others with the same root. May be empty.
  std::vector<std::string> nodes;

  /// "`hardswish` at y", "`gelu` at y in f".
  std::string text() const;
};

struct Action {
  /// Everywhere: applies the rules until nothing matches. AtSites: applies one of them at each place.
  enum class Kind : uint8_t { Convert, Everywhere, AtSites };
  Kind kind;
  int opset = 0;
  RuleList rules;
  std::vector<ChosenSite> places;
};

}  // namespace graft
