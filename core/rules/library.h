#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "core/base/file.h"
#include "core/rules/rule.h"

namespace graft {

namespace python {
class Module;
}

struct RuleSet {
  std::string name, doc;
  Rules rules;
};

/// What a user chose with `-r`, `--skip` and `-e`.
struct RuleChoice {
  /// Files, rules and sets. With none, and no query, the default set.
  std::vector<std::string> rules;
  std::vector<std::string> skip;
  std::vector<std::string> queries;

  /// Puts a file, rule or set before what is chosen, which stays.
  void prefer(const std::string& item);
};

/// Owns rule files and what they compile to. The built-in files are always there.
class Library {
 public:
  /// It compiles a built-in rule when it first hands that out, since a command needs few of them.
  Library();
  /// It compiles all at once. `overrides` gives text, by source name, to use instead of a file's own.
  explicit Library(std::map<std::string, std::string> overrides);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  /// The chosen rules in order. Throws an Error with all diagnostics if a file has errors.
  Rules choose(const RuleChoice& choice);

  /// The rules of a file, imported ones first. They must not be run if diagnostics() has errors.
  Rules addFile(const Path& path);
  /// The same for text that stands in no file. Imports are looked for beside `name`.
  Rules addText(const std::string& name, const std::string& text);

  /// The same for a stored file, which reads nothing from disk: it imports what `source.imports` names, which earlier
  /// calls returned, or else built-in files.
  std::pair<const Source*, Rules> addStored(Source source);

  /// All rules of a Python module, or those that a name of it stands for.
  Rules addPython(const std::shared_ptr<python::Module>& code, const std::string& name = {});

  const Diagnostics& diagnostics() const { return diagnostics_; }
  /// The files that it has read.
  std::vector<Path> files() const;
  /// The patterns and helpers that a file of this library can use. Throws for any other source.
  const Definitions& definitionsOf(const Source& source) const;
  /// The operators that its files declare. Of two with one name, that of the file that was read first.
  std::vector<Op> operators() const;

  Rules builtInRules() const;
  /// The passes that fold, which are tried as remedies whatever rules were chosen.
  Rules foldingPasses() const;
  std::vector<const RuleSet*> builtInSets() const;
  /// There must be one of that name. Only its rules are compiled.
  const RuleSet& builtInSet(std::string_view name) const;

 private:
  struct Module;

  void loadBuiltIns();
  /// Compiles those that are outlines. Every rule passes through here before it leaves the library.
  Rules completed(Rules rules) const;
  Module& compile(Source source, FileSyntax (*parse)(const Source&, Diagnostics&), bool stored = false);
  Module* load(const Path& path);
  Module* loadBuiltIn(std::string_view name);
  void import(Module& module, const Mention& path);
  const Module* storedImport(const Source& source, const std::string& name);
  void define(Module& module);
  void resolveSet(Module& module, const SetSyntax& syntax, std::vector<const SetSyntax*>& open);
  /// A rule or a set: of `module`, or else of the newest file that has one of that name.
  std::optional<Rules> find(std::string_view name, const Module* module) const;
  std::vector<std::string> names() const;
  Rules resolve(const std::string& item);

  std::map<std::string, std::string> overrides_;
  FileSyntax (*parseBuiltIn_)(const Source&, Diagnostics&);
  std::vector<std::unique_ptr<Module>> modules_;
  /// Held while a const method reads or completes a rule that may be an outline.
  mutable std::mutex outlinesMutex_;
  Diagnostics diagnostics_;
};

}  // namespace graft
