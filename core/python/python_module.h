// A file or module of onnxscript rules, in a helper process of the user's own Python.
#pragma once

#include <map>

#include "core/base/file.h"
#include "core/python/verdict.h"

namespace graft::python {

struct RuleInfo {
  std::string name, doc;
  /// Its pattern as the lines of a `match`.
  std::string lines;
  /// A range of those, and the Python that it stands for.
  struct Mark {
    uint32_t begin = 0, end = 0;
    Place place;
  };
  std::vector<Mark> marks;
  /// The pattern's function, and the first line of that and of the other two.
  Place place, heading;
  std::optional<Place> check, rewrite;
  bool rewrites = false, makesFunction = false;
};

/// One state of the code. Any thread may use it; they take turns.
class Module {
 public:
  struct File {
    std::string name, text;
  };
  struct Contents {
    /// The first is its own.
    std::vector<File> files;
    /// Further modules of the user's.
    std::vector<Path> imported;
    std::vector<RuleInfo> rules;
    /// By a variable's or a rule's name.
    std::map<std::string, std::vector<size_t>> selections;
    /// Of the text of all those files.
    std::string hash;
  };

  /// Runs it, unless it has run and its files are as they were. Throws where it is not trusted, or fails.
  static std::shared_ptr<Module> load(const std::string& origin);
  /// For a recipe: what has run with that hash, or else that origin as it is now. It throws as load() does.
  static std::shared_ptr<Module> recorded(const std::string& origin, const std::string& hash);

  explicit Module(std::string origin);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  const std::string& origin() const { return origin_; }
  const Contents& contents() const { return contents_; }

  /// What onnxscript makes of a rule whose `line` stands at that node.
  std::shared_ptr<const Verdict> judge(size_t rule, const Model& model, NodeId node, int line);
  /// Why it refuses the nodes that Graft has laid the rule's lines on. The first is the root.
  Verdict leniencies(size_t rule, const Model& model, const std::vector<LaidNode>& nodes,
                     const std::vector<Binding>& bindings);
  /// The text of a Graft rule of that name.
  std::string draft(size_t rule, const std::string& name);

 private:
  class Helper;

  std::string origin_;
  Contents contents_;
  std::unique_ptr<Helper> helper_;
};

}  // namespace graft::python
