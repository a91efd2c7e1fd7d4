#include "core/verify/centring.h"

#include <fmt/format.h>

#include <numeric>

#include "core/base/algorithm.h"
#include "core/ops/call.h"
#include "core/ops/runtime_schemas.h"

namespace graft {
namespace {

bool addsSkip(Op op) { return op.domain() == runtimeDomain && op.type() == "SkipLayerNormalization"; }

/// The axes of a node's mean. Those of a GroupNormalization are of its input as batch × groups × rest.
std::optional<Sizes> axesOfMean(const Model& model, NodeId id) {
  const Node& node = model[id];
  if (node.op.is("GroupNormalization")) return Sizes{2};
  if (!node.op.isOneOf({"LayerNormalization", "MeanVarianceNormalization"}) && !addsSkip(node.op)) return std::nullopt;
  const Call call(model, id);
  const std::optional<Shape>& shape = call.type(0).shape;
  if (!call.form || !shape || shape->empty()) return std::nullopt;
  if (node.op.is("MeanVarianceNormalization")) return call.integers("axes");
  const int64_t rank = std::ssize(*shape);
  const int64_t axis = addsSkip(node.op) ? -1 : call.integer("axis").value_or(-1);
  const int64_t first = axis < 0 ? axis + rank : axis;
  if (first < 0 || first >= rank) return std::nullopt;
  Sizes axes(rank - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

class Centrer {
 public:
  Centrer(const Model& model, NodeId id, Instrumented& written) : model_(model), id_(id), written_(written) {}

  void run(const Sizes& axes) {
    const Node& node = model_[id_];
    std::string& input = written_.inputs[0];
    if (node.op.is("GroupNormalization")) {
      const int64_t groups = Call(model_, id_).integer("num_groups").value_or(1);
      const std::string grouped = add("Reshape", {input, list({0, groups, -1})});
      input = add("Reshape", {add("Sub", {grouped, meanOf(grouped, axes)}), add("Shape", {input})});
      return;
    }
    std::string sum = input;
    for (const size_t slot : {1, 4}) {
      if (addsSkip(node.op) && node.input(slot)) sum = add("Add", {sum, written_.inputs[slot]});
    }
    input = add("Sub", {input, meanOf(sum, axes)});
  }

 private:
  std::string add(const char* op, std::vector<std::string> inputs, std::vector<Attribute> attributes = {}) {
    std::string name = fmt::format("graft-centre/{}/{}", id_.index, written_.before.size());
    written_.before.push_back({Op(op), std::move(inputs), {name}, std::move(attributes)});
    return name;
  }
  std::string list(const Sizes& items) {
    return add("Constant", {}, {Attribute::of("value", Tensor::ofIntegers(items))});
  }
  std::string meanOf(const std::string& value, const Sizes& axes) {
    constexpr int firstWithAxesAsInput = 18;
    return model_.opset(model_[id_].graph) < firstWithAxesAsInput
               ? add("ReduceMean", {value}, {Attribute::of("axes", axes)})
               : add("ReduceMean", {value, list(axes)});
  }

  const Model& model_;
  NodeId id_;
  Instrumented& written_;
};

}  // namespace

bool canBeCentred(const Model& model, NodeId node) {
  // Further outputs give the mean itself, or a sum.
  const std::vector<ValueId>& outputs = model[node].outputs;
  return axesOfMean(model, node) &&
         std::ranges::count_if(outputs, [&](ValueId id) { return id && id != outputs[0] && model[id].isUsed(); }) == 0;
}

Instrument centring(const Model& model) {
  return [&model](NodeId id, Instrumented& written) {
    if (canBeCentred(model, id)) Centrer(model, id, written).run(*axesOfMean(model, id));
  };
}

}  // namespace graft
