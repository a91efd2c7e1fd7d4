#include "core/ops/infer_model.h"

#include <fmt/format.h>

#include <set>

#include "core/base/algorithm.h"
#include "core/graph/prefetch.h"
#include "core/graph/queries.h"
#include "core/ops/composite.h"
#include "core/ops/infer.h"
#include "core/ops/infer_control.h"
#include "core/ops/runtime_schemas.h"

namespace graft {
namespace {

/// Takes from `assumed` what `found` does not bear out. Returns whether there was any.
bool widen(std::optional<Shape>& assumed, const std::optional<Shape>& found) {
  if (!assumed) return false;
  if (!found || found->size() != assumed->size()) {
    assumed.reset();
    return true;
  }
  bool widened = false;
  for (size_t i = 0; i < found->size(); ++i) {
    if ((*assumed)[i].isUnknown() || (*assumed)[i] == (*found)[i]) continue;
    (*assumed)[i] = {};
    widened = true;
  }
  return widened;
}

void nameUnknownSizes(Facts& facts, const Model& model, NodeId producer) {
  if (facts.type.shape && std::ranges::any_of(*facts.type.shape, &Dim::isUnknown))
    graft::nameUnknownSizes(facts, Call(model, producer));
}

std::vector<Facts> outputsOf(const Model& model, NodeId id) {
  const Node& node = model[id];
  if (node.isConstant() && node.outputs.size() == 1 && node.outputs[0] && model[node.outputs[0]].constant) {
    return {model[node.outputs[0]].constant->facts()};
  }
  if (!node.op.isOneOf({"If", "Loop", "Scan"})) return infer(Call(model, id)).outputs;
  std::vector<Facts> outputs(node.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = node.op.is("If") ? outputsOfIf(model, node, i) : outputsOfLoop(model, node, i);
  }
  return outputs;
}

class ModelInference {
 public:
  ModelInference(Model& model, const std::function<void(NodeId)>& prepare) : model_(model), prepare_(prepare) {}

  void run() {
    for (uint32_t i = 0; i < model_.valueCapacity(); ++i) {
      if (Value& value = model_.mutate(ValueId{i}); value.constant) value.facts = value.constant->facts();
    }
    for (const Declaration& input : model_[Model::mainGraph].inputs) {
      Value& value = model_.mutate(input.value);
      if (!value.isInput) continue;
      value.facts = {value.declared ? *value.declared : Type()};
      for (int64_t axis = 0; axis < value.facts.type.rank(); ++axis) {
        Dim& size = (*value.facts.type.shape)[axis];
        if (size.isUnknown()) size = freshSize(SizeKind::Length, fmt::format("{}[{}]", value.name, axis));
      }
    }
    inferGraph(Model::mainGraph);

    // Each call has left its own facts in its function. Replace them with the common ones; since a caller's turn
    // overwrites its callees again, they are all put in place at the end.
    auto agreed = arguments_;
    if (!sawEveryCall_) agreed.clear();
    std::vector<std::pair<ValueId, Facts>> settled;
    for (const GraphId function : model_.graphs()) {
      if (!model_[function].isFunction) continue;
      setInputs(function, agreed[function]);
      active_ = {function};
      inferGraph(function);
      for (const ValueId value : valuesOf(function)) settled.emplace_back(value, model_[value].facts);
    }
    for (auto& [value, facts] : settled) model_.mutate(value).facts = std::move(facts);
  }

 private:
  std::vector<ValueId> valuesOf(GraphId graph) const {
    std::vector<ValueId> values = mapped(model_[graph].inputs, &Declaration::value);
    for (const NodeId id : model_.nodesOf(graph)) {
      append(values, model_[id].outputs);
      for (const GraphId body : model_[id].bodies()) append(values, valuesOf(body));
    }
    std::erase(values, ValueId());
    return values;
  }

  /// Whether nothing but the file can tell what the node makes.
  bool isUnknownOperator(NodeId id) const {
    const Form* form = Call(model_, id).form;
    return !model_.calleeOf(model_[id]) && (!form || isRuntimes(*form->own) || model_[id].op.definition());
  }

  void setOutput(ValueId id, Facts facts) {
    Value& value = model_.mutate(id);
    Type& type = facts.type;
    // What a branch declares is what the exporter saw while tracing, often for the other branch.
    if (value.declared && !model_[value.graph].owner && !type.composite) {
      if (type.element == DataType::Unknown) type.composite = withoutShapes(value.declared->composite);
      if (type.element == DataType::Unknown) type.element = value.declared->element;
      if (!type.shape && value.declared->rank() > 0 && isUnknownOperator(value.producer))
        type.shape = Shape(value.declared->shape->size());
    }
    nameUnknownSizes(facts, model_, value.producer);
    value.facts = std::move(facts);
  }

  void setInputs(GraphId graph, const std::vector<Facts>& facts) {
    const std::vector<Declaration>& inputs = model_[graph].inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      Facts& own = model_.mutate(inputs[i].value).facts;
      own = i < facts.size() ? facts[i] : Facts();
      graft::nameUnknownSizes(own, SizeKind::Count);
    }
  }

  void inferGraph(GraphId graph) {
    for (const std::vector<NodeId> nodes = model_.nodesOf(graph); const NodeId& id : nodes) {
      prefetchAhead(model_, nodes, id);
      if (prepare_) prepare_(id);
      const Node& node = model_[id];
      for (const GraphId body : bodiesOf(model_, id)) inferBody(node, body);
      const GraphId callee = model_.calleeOf(node);
      std::vector<Facts> outputs = callee ? inferCall(id, callee) : outputsOf(model_, id);
      outputs.resize(node.outputs.size());
      for (size_t i = 0; i < outputs.size(); ++i) {
        if (node.outputs[i]) setOutput(node.outputs[i], std::move(outputs[i]));
      }
    }
  }

  /// What holds of a body's inputs in the first turn.
  std::vector<Facts> firstInputs(const Node& owner, GraphId body, const std::optional<Carried>& carried) const {
    std::vector<Facts> inputs;
    for (const Declaration& input : model_[body].inputs) {
      const size_t slot = inputs.size();
      const Type declared = model_[input.value].declared ? *model_[input.value].declared : Type();
      Type type{declared.element, {}, withoutShapes(declared.composite)};
      const ValueId initial = owner.op.isOneOf({"Loop", "Scan"}) ? owner.input(slot) : ValueId();
      if (type.element == DataType::Unknown && initial) type.element = model_[initial].facts.type.element;
      if (carried && slot < carried->firstInput) {
        // The turn and the condition are scalars, or lists of one where the body declares that.
        if (declared.shape) type.shape = Shape(declared.shape->size());
      } else if (carried && initial) {
        const std::optional<Shape>& shape = model_[initial].facts.type.shape;
        const size_t index = slot - carried->firstInput;
        type.shape = index < carried->count ? shape : scannedItem(owner, index - carried->count, shape);
      }
      inputs.push_back({type});
    }
    return inputs;
  }

  /// Supposes that carried values keep their first shapes, and gives up what a turn does not bear out.
  void inferBody(const Node& owner, GraphId body) {
    constexpr int mostRounds = 4;
    constexpr int deepestGuess = 3;
    const std::optional<Carried> carried = carriedBy(model_, owner);
    std::vector<Facts> inputs = firstInputs(owner, body, carried);
    const std::vector<Declaration>& outputs = model_[body].outputs;
    const auto widenCarried = [&](bool toNothing) {
      bool widened = false;
      for (size_t i = 0; carried && i < carried->count && carried->firstInput + i < inputs.size(); ++i) {
        const size_t position = carried->firstOutput + i;
        const bool isMade = !toNothing && position < outputs.size();
        widened |= widen(inputs[carried->firstInput + i].type.shape,
                         isMade ? model_[outputs[position].value].facts.type.shape : std::nullopt);
      }
      return widened;
    };
    loopDepth_ += carried ? 1 : 0;
    for (int round = 1; round == 1 || widenCarried(false); ++round) {
      // The rounds of loops inside loops multiply.
      if (round == mostRounds || loopDepth_ > deepestGuess) widenCarried(true);
      setInputs(body, inputs);
      inferGraph(body);
    }
    loopDepth_ -= carried ? 1 : 0;
  }

  std::vector<Facts> inferCall(NodeId call, GraphId function) {
    constexpr size_t deepestCall = 64;
    if (callsLeft_ == 0 || active_.size() > deepestCall || contains(active_, function)) {
      sawEveryCall_ = false;
      return {};
    }
    --callsLeft_;
    std::vector<Facts> given = mapped(model_[call].inputs, [&](ValueId id) { return id ? model_[id].facts : Facts(); });
    given.resize(model_[function].inputs.size());
    const auto [agreed, isFirst] = arguments_.try_emplace(function, given);
    for (size_t i = 0; i < given.size() && !isFirst; ++i) agreed->second[i] = common(agreed->second[i], given[i]);

    active_.push_back(function);
    setInputs(function, given);
    inferGraph(function);
    active_.pop_back();
    return mapped(model_[function].outputs, [&](const Declaration& output) { return model_[output.value].facts; });
  }

  Model& model_;
  const std::function<void(NodeId)>& prepare_;
  std::unordered_map<GraphId, std::vector<Facts>> arguments_;
  std::vector<GraphId> active_;
  /// Functions that each call the next twice would otherwise take exponential time.
  size_t callsLeft_ = 100'000;
  bool sawEveryCall_ = true;
  int loopDepth_ = 0;
};

int sharpness(Dim size) {
  if (!size.isSymbolic()) return size.isKnown() ? 4 : 0;
  return !size.isAnonymous() ? 3 : isLength(size) ? 2 : 1;
}

bool sharpen(std::vector<Dim>& known, const std::vector<Dim>& found) {
  bool sharper = false;
  for (size_t i = 0; i < known.size() && known.size() == found.size(); ++i) {
    if (sharpness(found[i]) <= sharpness(known[i])) continue;
    known[i] = found[i];
    sharper = true;
  }
  return sharper;
}

bool sharpen(Facts& known, const Facts& found) {
  bool sharper = false;
  if (known.type.element == DataType::Unknown && found.type.element != DataType::Unknown) {
    known.type.element = found.type.element;
    sharper = true;
  }
  if (found.type.shape) {
    if (!known.type.shape) {
      known.type.shape = found.type.shape;
      sharper = true;
    }
    sharper |= sharpen(*known.type.shape, *found.type.shape);
  }
  for (const auto list : {&Facts::elements, &Facts::contents}) {
    if (!(found.*list)) continue;
    std::vector<Dim> elements = known.*list ? *(known.*list) : *(found.*list);
    if (!(known.*list) || sharpen(elements, *(found.*list))) {
      known.*list = std::make_shared<std::vector<Dim>>(std::move(elements));
      sharper = true;
    }
  }
  return sharper;
}

bool saysMore(const Facts& a, const Facts& b) {
  Facts copy = b;
  return sharpen(copy, a);
}

/// Infers nodes again, producers first, and goes on to the users of each value whose facts change.
class Propagation {
 public:
  explicit Propagation(Transaction& transaction) : transaction_(transaction), model_(transaction.model()) {}

  void add(NodeId id) {
    if (model_[id].alive) pending_.insert(id);
  }

  void addUsers(ValueId value) {
    for (const Use& use : model_[value].uses) add(use.node);
    if (const NodeId owner = model_[model_[value].graph].owner; owner && model_[value].outputCount > 0) add(owner);
  }

  /// `update` changes what is known by what is found, and returns whether it did.
  void run(bool (*update)(Facts& known, const Facts& found)) {
    while (!pending_.empty()) {
      const NodeId id = pending_.extract(pending_.begin()).value();
      const std::vector<Facts> found = outputsOf(model_, id);
      for (size_t i = 0; i < found.size(); ++i) {
        const ValueId output = model_[id].outputs[i];
        if (!output) continue;
        Facts facts = model_[output].facts;
        if (!update(facts, found[i])) continue;
        nameUnknownSizes(facts, model_, id);
        transaction_.setFacts(output, std::move(facts));
        addUsers(output);
      }
    }
  }

 private:
  struct Earlier {
    const Model* model;
    bool operator()(NodeId a, NodeId b) const { return model->before(a, b); }
  };

  Transaction& transaction_;
  const Model& model_;
  std::set<NodeId, Earlier> pending_{Earlier{&model_}};
};

}  // namespace

void inferModel(Model& model, const std::function<void(NodeId)>& prepare) { ModelInference(model, prepare).run(); }

void refreshFacts(Transaction& transaction) {
  const Model& model = transaction.model();
  Propagation propagation(transaction);
  for (const NodeId id : transaction.edit().added) propagation.add(id);
  // Each change now holds the state from before it.
  for (const Change& item : transaction.edit().changes) {
    if (const auto* moved = std::get_if<change::Input>(&item)) {
      const Value& now = model[model[moved->node].inputs[moved->slot]];
      const Value& was = model[moved->value];
      if ((now.constant && !now.facts.elements) || saysMore(now.facts, was.facts)) propagation.add(moved->node);
    } else if (const auto* set = std::get_if<change::ValueFacts>(&item)) {
      // ONNX's inference also reads short lists of floats, such as Resize's scales.
      const Value& now = model[set->value];
      const bool shortList = now.constant && !now.facts.elements && now.constant->count() <= mostTrackedElements;
      if (shortList || saysMore(now.facts, *set->facts)) propagation.addUsers(set->value);
    }
  }
  propagation.run([](Facts& known, const Facts& found) { return sharpen(known, found); });
}

void renameSizes(Transaction& transaction, std::span<const Edit> edits) {
  Propagation propagation(transaction);
  for (const Edit& edit : edits) {
    for (const NodeId id : edit.added) propagation.add(id);
    for (const Change& item : edit.changes) {
      if (const auto* moved = std::get_if<change::Input>(&item)) propagation.add(moved->node);
    }
  }
  propagation.run([](Facts& known, const Facts& found) {
    bool renamed = false;
    for (int64_t axis = 0; known.type.rank() == found.type.rank() && axis < known.type.rank(); ++axis) {
      Dim& size = (*known.type.shape)[axis];
      const Dim other = (*found.type.shape)[axis];
      if (!size.isSymbolic() || other.isAnonymous() || other == size) continue;
      size = other;
      renamed = true;
    }
    return renamed;
  });
}

}  // namespace graft
