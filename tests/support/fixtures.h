// Models and rules written as short text, and whole models as exporters write them.
#pragma once

#include "core/base/output_file.h"
#include "core/history/workspace.h"
#include "core/rules/library.h"
#include "core/sites/findings.h"
#include "tests/support/registry.h"

namespace graft::test {

/// `graph` is ONNX text without the header.
std::string modelText(const std::string& graph, int opset = 18);
Model modelOf(const std::string& graph, int opset = 18);
std::string bytesOf(const Model& model);

/// y = x + (-w), for a weight of `count` equal numbers, large enough to stay on disk.
Model withWeight(int count, const std::string& number, bool external = false);
/// The names in it, sorted: "m.onnx m.onnx.data".
std::string filesIn(const Path& folder);

/// The operators of all graphs in order, without Constant: "Relu Add".
std::string operatorsOf(const Model& model);
size_t countOf(const Model& model, std::string_view op);
const Value& valueNamed(const Model& model, std::string_view name);

/// Compiles rule text, and throws its diagnostics if it has errors.
class RuleText {
 public:
  explicit RuleText(const std::string& text);
  /// One rule `probe` with this between its braces.
  static RuleText probe(const std::string& body) { return RuleText("rule probe {\n" + body + "\n}\n"); }

  const Rules& rules() const { return rules_; }
  /// What the first rule finds.
  Findings findIn(Model& model) const;

 private:
  Library library_;
  Rules rules_;
};

/// Built-in rules or sets, by name.
Rules builtIn(const std::vector<std::string>& names);

/// "constant@c other_use@c", sorted.
std::string blameOf(const Site& site);

Verification verified(Workspace& workspace, bool alsoEach = true);

/// The message of the Error that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

Path sourceFile(const std::string& name);
/// A file in the folder `shared` beside the checkout. It may be missing.
Path sharedFile(const std::string& name);

// Tests with "exports" in their name run twice: on generated models, and with usesRealModels() on those in `shared`.
std::vector<Path> exports();
Path exportNamed(const std::string& name);
/// The one that this run uses.
inline Path exportOf(const std::string& generated, const std::string& real) {
  return exportNamed(usesRealModels() ? real : generated);
}
std::vector<Path> exportsOf(const std::vector<std::string>& generated, const std::vector<std::string>& real);

}  // namespace graft::test
