// The matcher's machine, private to core/match.
//
// What remains to be matched is a linked list of goals in an arena. A choice saves another such list, with the sizes
// of all that grows; backtracking cuts everything back to them. So nothing recurses, however long a list is.
#pragma once

#include "core/match/bindings.h"
#include "core/match/closeness.h"
#include "core/match/difference_bound.h"
#include "core/match/hub_reads.h"
#include "core/match/matcher.h"
#include "core/match/opset_gate.h"

namespace graft {

class Search {
 public:
  enum class Wanted : uint8_t { First, All, Nearest };

  Search(const Model& model, const Rule& rule);
  std::vector<Attempt> run(NodeId root, Wanted wanted, const SearchOptions& options, const Route* route = nullptr);
  const SearchReport& last() const { return last_; }
  bool gaveUp() const { return gaveUp_; }

 private:
  /// Where a subject comes from.
  struct Place {
    NodeId reader;
    const Operand* operand = nullptr;
    /// The name of an attribute of an unknown operator.
    const std::string* keyword = nullptr;
    bool isAttribute = false;
    bool isDefault = false;
  };

  struct Goal {
    enum class Kind : uint8_t {
      Value,      // `pattern` against `subject`
      Equation,   // `equation` with its root at `subject`
      Steps,      // `steps` from `index` on
      Find,       // `equation` at one of the candidates in `subject`
      Sequence,   // `patterns` from `index` on against the items of `subject` from `position` on
      Part,       // the star `pattern` against `index` items of `subject` from `position` on
      Unordered,  // the inputs of the call `pattern`, from `index` on, against those of the reader not in `taken`
      Each,       // the star `pattern`, or `loop`, at item `index` of `subject`; `position` marks what it collects
    };
    Kind kind;
    const Pattern* pattern = nullptr;
    Datum subject;
    Place place;
    /// For Value: the equation whose targets name the outputs of the node.
    const Equation* equation = nullptr;
    const Loop* loop = nullptr;
    const std::vector<SearchStep>* steps = nullptr;
    std::span<const Pattern> patterns;
    int index = 0, position = 0;
    /// Which of its ways the goal tries.
    int way = 0;
    uint64_t taken = 0;
    int next = -1;
    /// How deep in the pattern it stands. Only traces need it.
    int level = 0;
  };

  struct Choice {
    int goal;
    size_t bindings, nodes, faults, collected, decisions;
    int agreements;
  };

  struct Collected {
    int owner, slot;
    Datum value;
    /// The list that the name stood for before, which the new one must equal.
    bool isEarlier = false;
  };

  // search.cpp: the machine, equations and lists. A step returns false to backtrack.
  /// Puts what onnxscript finds into `theirs`. Returns whether there is still a miss to explain, or steps to show.
  bool followPython(NodeId root, Wanted wanted, const SearchOptions& options, std::vector<Attempt>& theirs);
  bool mayBeNear(NodeId root, const SearchOptions& options);
  void push(Goal goal);
  /// Leaves a choice to try `goal` in another way.
  void orElse(Goal goal, int way);
  bool backtrack();
  bool step(Goal& goal);
  bool steps(const Goal& goal);
  bool find(const Goal& goal);
  bool equation(const Goal& goal);
  bool sequence(const Goal& goal);
  /// How many items a star takes from `first` on, where its name already tells; -1 where it cannot start there.
  std::optional<int> lengthOf(const Pattern& star, const Datum& first) const;
  bool part(const Goal& goal);
  bool each(const Goal& goal);
  Datum candidatesFor(const Equation& wanted);
  /// Returns whether the search is over.
  bool finish();

  // search_value.cpp: patterns against values.
  bool value(const Goal& goal);
  bool absent(const Goal& goal);
  bool either(const Goal& goal);
  bool name(int slot, const Goal& goal);
  bool sameAgain(int slot, const Goal& goal);
  bool literal(const Goal& goal);
  bool typed(const Goal& goal);

  // search_node.cpp: calls against nodes.
  bool call(const Goal& goal);
  bool callDiffers(const Goal& goal, NodeId node);
  bool enter(const Goal& goal, NodeId node);
  bool outputs(const Goal& goal, NodeId node);
  bool operands(const Pattern& pattern, NodeId node, Swap swap = {});
  bool unnamedOperands(const Pattern& pattern, NodeId node, const Call& view, size_t byPosition);
  bool listedInputs(const Pattern& pattern, NodeId node, Swap swap = {});
  bool unordered(const Goal& goal);
  bool otherOperator(const Goal& goal, NodeId node, bool swapped);
  void pushOperand(const Pattern& pattern, NodeId node, const Call& view, const Operand& operand);
  /// The node that makes `subject`, if it stands in the graph of the root.
  NodeId producerOf(const Datum& subject) const;
  const MatchedNode* findMatched(NodeId node) const;
  bool mayStartAt(const Pattern& pattern, const Datum& subject) const;

  // search_slip.cpp: a wrong operand in the rule, and operands in the wrong order.
  /// A name against an input of a node.
  bool read(const Goal& goal);
  bool maySlip() const;
  bool hasSlip() const;
  bool mayMisread(const Goal& goal) const;
  bool maySwap(const Pattern& call, NodeId node, Swap swap) const;
  bool otherOrder(const Goal& goal, NodeId node, Swap swap);
  /// Where else a further root may stand, if a wrong operand is all that connects it or keeps it apart.
  void addCandidatesForSlips(const Equation& wanted, std::vector<NodeId>& candidates);
  /// Finds the names that the wrong operands should have been. False where the pattern is not whole without them.
  bool resolveMisreadings();
  void describeSlips(std::span<Fault> faults) const;

  bool mayDiffer() const { return std::ssize(faults_) < budget_; }
  bool mayChangeOperator() const;
  /// Records a fault if the budget allows, and returns whether it did. A batch run never calls `make`.
  template <class Make>
  bool differ(Make make) {
    return (mayDiffer() || options_.observer) && record(make());
  }
  bool record(Fault fault);
  /// A fault of the goal's own pattern, subject and reader.
  static Fault faultAt(DifferenceKind kind, const Goal& goal);
  bool agree(const Goal& goal);
  /// Tells the observer why the search cannot go on, and returns false.
  bool deadEnd(Span span, NodeId node, std::string_view why) const;

  // Events never change what the search does, so a trace takes the very steps that a batch run takes.
  bool isObserved() const { return options_.observer != nullptr; }
  /// Tells the observer of the goal's own pattern, subject and reader.
  void trace(TraceEvent::Kind kind, const Goal& goal, int way = 0, int ways = 0) const {
    if (isObserved()) send(eventAt(kind, goal, way, ways));
  }
  static TraceEvent eventAt(TraceEvent::Kind kind, const Goal& goal, int way = 0, int ways = 0);
  /// Needs an observer.
  void send(TraceEvent event) const;

  const Model& model_;
  const Rule& rule_;
  Context context_;
  SearchOptions options_;
  Wanted wanted_ = Wanted::First;
  NodeId root_;
  int budget_ = 0;
  bool gaveUp_ = false;
  int64_t stepsLeft_ = 0;

  std::vector<Goal> goals_;
  int top_ = -1;
  /// The level of the goals that are pushed now.
  int level_ = 0;
  std::vector<Choice> choices_;
  Bindings bindings_;
  std::vector<MatchedNode> nodes_;
  std::vector<Fault> faults_;
  std::vector<Collected> collected_;
  int agreements_ = 0;

  Route decisions_;
  /// The route to follow, if any, and whether it leaves the way that was just taken.
  const Route* route_ = nullptr;
  bool turnsBack_ = false;
  /// Set once the search has gone towards consumers. From then on it notes the nodes that it reads.
  bool followsUsers_ = false;
  mutable HubReads hubReads_;
  OpsetGate gate_;
  /// Made for a search for a near miss, and again once the model has new nodes.
  std::optional<DifferenceBound> bound_;
  size_t nodesAtBound_ = 0;

  SearchReport last_;
  std::vector<Attempt> found_;
  Closeness best_;
};

}  // namespace graft
