// Graft's engine for other C++ programs: `find_package(graft)`, link `graft::core`, include <graft/graft.h>.
//
// Source code written against one release compiles against every later one. Structs and enumerations may gain members
// at their end. Names and kinds are those of the command line's JSON.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace graft::api {

/// "0.1.0".
std::string_view version();

/// ONNX Runtime and the rarer parts of ONNX's inference run in the program `graft-worker`, where a crash is an error of
/// one call. The one that was installed with the library is used, or without it, this process. For a program that
/// ships it elsewhere: call this before all else.
void setWorker(const std::filesystem::path& program);

/// Bad input, or a file that cannot be read or written. The message names the cause. The call has changed nothing.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One way in which a site is not what its rule asks for.
struct Difference {
  /// Such as "constant" or "other_use".
  std::string kind;
  std::string node, expected, found, message;
  /// The place in the rule.
  std::string file;
  int line = 0, column = 0;
};

/// A match, or with differences a near miss. Nodes are named after their first output.
struct Site {
  std::vector<std::string> nodes;
  /// Empty in the main graph.
  std::string scope;
  std::map<std::string, std::string> bindings;
  std::vector<Difference> differences;
};

struct Findings {
  std::string rule;
  std::vector<Site> matches;
  /// The closest first.
  std::vector<Site> nearMisses;
  /// The search stopped at its step limit, so sites may be missing.
  bool gaveUp = false;
};

struct Applied {
  /// By rule.
  std::map<std::string, size_t> rewrites;
  /// Sites that were left, and why.
  std::vector<std::string> warnings;
};

/// An axis of an input, and the name of the dynamic size that it is to have.
struct Axis {
  std::string input;
  int64_t axis = 0;
  std::string name;
};

/// What is not given is generated.
struct CheckOptions {
  /// Sizes of named dimensions.
  std::map<std::string, int64_t> dims{};
  /// By input.
  std::map<std::string, std::vector<int64_t>> shapes{};
  /// `.npy`, `.npz` or TensorProto files, by input.
  std::map<std::string, std::filesystem::path> inputs{};
  std::optional<double> absoluteTolerance{}, relativeTolerance{};
  /// Also checks every rewrite on its own.
  bool eachRewrite = false;
};

struct Verdict {
  enum class Result : uint8_t { Same, Different, Drift, Inconclusive, NotChecked };
  Result result = Result::NotChecked;
  double maxError = 0;
  /// One sentence for people.
  std::string summary;
  /// For Different: the first guilty rewrite.
  std::string rule, node;
  /// For Same: some operators could not be run, and only the values around them were compared.
  bool isPartial = false;
};

/// Compiled rules, in order of precedence. They never change, so copies are cheap and any thread may use them.
class Rules {
 public:
  /// Each name is what `graft -r` takes: a `.graft` file, or a built-in rule or set.
  explicit Rules(const std::vector<std::string>& names = {"default"}, const std::vector<std::string>& skipped = {});
  /// The rules of a file's text. `name` stands in messages, and imports are looked for beside it.
  static Rules fromText(const std::string& text, const std::string& name = "text.graft");
  /// One rule, `query`, that searches for a pattern such as "Relu(Conv(...))".
  static Rules search(const std::string& pattern);

  std::vector<std::string> names() const;

 private:
  friend class Model;
  struct State;
  Rules(std::in_place_t, std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

/// A model with its history. One thread at a time may use it. Weights stay in its files, which must not be written to.
class Model {
 public:
  /// Reads `.onnx`, ONNX text, or protobuf's text or JSON.
  explicit Model(const std::filesystem::path& path);
  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  /// In all graphs and functions, without Constant.
  size_t nodeCount() const;
  int opset() const;

  /// One entry for each rule. The model is the same afterwards.
  std::vector<Findings> match(const Rules& rules);

  /// Each of these two is one step, unless it finds nothing to do.
  void convertOpset(int opset);
  /// Rewrites until nothing matches. Throws if the rules never settle.
  Applied apply(const Rules& rules);

  // Edits, each one step: see docs/edits.md. They return their warnings, and throw where they would break a node.
  std::vector<std::string> fixSize(const std::string& name, int64_t size);
  /// -1 leaves an axis as it is.
  std::vector<std::string> fixShape(const std::string& input, const std::vector<int64_t>& shape);
  std::vector<std::string> freeAxes(const std::vector<Axis>& axes);
  std::vector<std::string> freezeWeights();
  /// `value` is "16000", "1, 2, 3", or the path of a `.npy`, `.npz` or `.pb` file.
  std::vector<std::string> bindInput(const std::string& input, const std::string& value);
  /// With no `to`, the outputs stay.
  std::vector<std::string> cut(const std::vector<std::string>& from, const std::vector<std::string>& to);
  std::vector<std::string> expose(const std::string& value);
  std::vector<std::string> rename(const std::string& inputOrOutput, const std::string& name);

  /// False where there is no step to undo, or to redo.
  bool undo();
  bool redo();

  /// Compares the model with what was read, by running both with ONNX Runtime.
  Verdict verify(const CheckOptions& options = {});
  /// The extension picks the format. It first checks the model, unless verify() has, and throws if the results differ.
  /// If it fails, the old files are whole.
  void save(const std::filesystem::path& path) const;
  void saveUnchecked(const std::filesystem::path& path) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace graft::api
