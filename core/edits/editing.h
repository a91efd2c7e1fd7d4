// One edit by hand while it is being made. Only core/edits includes this.
#pragma once

#include <map>

#include "core/edits/make_edit.h"
#include "core/graph/transaction.h"

namespace graft {

using NamedSizes = std::map<std::string, int64_t>;

/// A Transaction that keeps a model's declarations and facts in line with its inputs and outputs.
class Editing {
 public:
  explicit Editing(Model& model) : model_(model), transaction_(model, "edit") {}

  const Model& model() const { return model_; }
  Transaction& transaction() { return transaction_; }

  std::string title;
  EditEffect effect;

  /// Each has to be an input already, or else undefined.
  void declareInputs(const std::vector<std::pair<ValueId, Type>>& inputs);
  void removeInputs(const std::vector<ValueId>& inputs);
  /// Those that are new are declared with portType().
  void setOutputs(const std::vector<ValueId>& outputs);
  /// What a value is declared as when it becomes an input or output. Throws where its type is not known.
  Type portType(ValueId id);

  /// Infers all facts anew, since what was known may no longer hold. See inferModel() for `prepare`.
  void infer(const std::function<void(NodeId)>& prepare = {});
  /// After infer(), where the old declarations still hold: gives them the sizes that are now known.
  void narrowDeclarations();
  /// After infer(), where they may not: below each value whose type changed, declares only what is inferred.
  void renewDeclarations();
  /// The nodes that are new, or whose inputs have changed.
  std::vector<NodeId> touchedNodes();

  /// Nothing if no change was made.
  std::optional<Edit> commit();

 private:
  using List = change::Declarations::List;
  /// Gives a value's new declared type, if it is to change.
  using Retype = std::function<std::optional<Type>(ValueId)>;

  void redeclare(const Retype& retype);
  /// Takes these out of the main graph's value_info, and returns what it had for each.
  std::map<ValueId, std::string> takeValueInfo(const std::vector<ValueId>& values);

  Model& model_;
  Transaction transaction_;
  /// The values to which infer() gave other facts, and those of them whose type reads otherwise.
  std::vector<ValueId> changed_, retyped_;
};

/// "the Concat `a`", "the Reshape `b` in f".
std::string nodeText(const Model& model, NodeId node);
/// "a and b", or for more than a few "5 inputs".
std::string listedOrCounted(const std::vector<std::string>& items, std::string_view noun);

// The kinds of edit.
void perform(Editing& editing, const FixSizes& edit);
void perform(Editing& editing, const FreeAxes& edit);
void perform(Editing& editing, const FreezeWeights& edit);
void perform(Editing& editing, const BindInputs& edit);
void perform(Editing& editing, const CutModel& edit);
void perform(Editing& editing, const ExposeValues& edit);
void perform(Editing& editing, const RenamePorts& edit);
void perform(Editing& editing, const SetAttribute& edit);
void perform(Editing& editing, const SetConstant& edit);
void perform(Editing& editing, const BypassNode& edit);

}  // namespace graft
