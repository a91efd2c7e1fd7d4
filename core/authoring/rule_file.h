// One file of rules as an editor holds it: compiled on its own, with or without errors.
#pragma once

#include "core/rules/library.h"

namespace graft {

class RuleFile {
 public:
  /// `texts` has the unsaved text of other files, by source name. Of a built-in file only the name counts.
  explicit RuleFile(Source source, std::map<std::string, std::string> texts = {});

  const std::string& text() const { return given_.text; }
  /// Whether a span lies in this file, and not in one that it imports.
  bool has(Span span) const {
    return span.source && span.source->name == given_.name && span.source->builtIn == given_.builtIn;
  }
  /// Those that stand in this file. They must not be run if it has errors.
  const Rules& rules() const { return rules_; }
  /// The rule that has this offset in it, or null.
  const Rule* ruleAt(size_t offset) const;
  const Definitions& definitions() const { return *definitions_; }
  /// Also those of the files that it imports.
  std::vector<Diagnostic> diagnostics() const { return library_.diagnostics().sorted(); }
  bool hasErrors() const { return library_.diagnostics().errorCount() > 0; }

  /// Equal for two examples that come out the same, wherever in a file they stand.
  std::string fingerprintOf(const Rule& rule, const Example& example) const;
  /// The part of that which comes from sub-patterns and helpers.
  std::string fingerprintOfDefinitions() const;

 private:
  Source given_;
  Library library_;
  Rules rules_;
  const Definitions* definitions_;
};

/// The same however a file's path was written: a built-in file's name, or else the canonical path.
std::string identityOf(const Source& source);

/// The text of a rule file on disk. Throws where it is no such file.
std::string readRuleText(const Path& path);

}  // namespace graft
