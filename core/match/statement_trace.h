// Works out a rule's statements once more, slowly, to show what is inside them. Private to core/match.
#pragma once

#include "core/match/trace.h"
#include "core/match/trace_words.h"

namespace graft {

/// Evaluation is pure, so this finds what the matcher found. It has a plan of its own, so the matcher's stays as a
/// batch run has it.
class StatementTracer : public Plan, public NewValueNames {
 public:
  /// A part of a statement that was evaluated, or a node that it described.
  struct Moment {
    TraceEvent::Kind kind;
    Span span;
    std::string message;
    ValueId value;
    int level = 1;
    std::shared_ptr<const std::vector<NewNode>> built;
  };
  struct Outcome {
    Datum value;
    std::shared_ptr<const std::vector<Part>> parts;
    /// In the order of evaluation.
    std::vector<Moment> moments;
  };

  /// `slots` are as the pattern bound them.
  StatementTracer(const Model& model, GraphId graph, const Rule& rule, std::vector<Datum> slots);

  /// Statements must come in their order.
  Outcome run(const Statement& statement);
  const std::vector<Datum>& slots() const { return slots_; }
  const std::shared_ptr<const std::vector<NewNode>>& built() const { return built_; }

  Datum plan(OperatorCall call) override;
  std::string nameOf(Planned planned) const override;

 private:
  void notePart(const Expr& part, const Datum& result, int depth, int calls);
  NewNode describeNode(int index) const;
  void keepTargets(const Expr& target);

  std::vector<Datum> slots_;
  /// For each slot, whether it outlives its statement. The variables of comprehensions do not.
  std::vector<bool> lasting_;
  std::unordered_map<ValueId, std::string> names_;
  /// In the order of the plan's nodes.
  std::shared_ptr<const std::vector<NewNode>> built_;
  std::vector<Part> parts_;
  std::vector<Moment> moments_;
};

}  // namespace graft
