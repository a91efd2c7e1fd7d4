// Replaces a node whose inputs are all constant with its result.
#include <utility>

#include "core/base/error.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/replacement/precision.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

/// How much larger than its inputs a result may be. Moving a weight's elements about adds nothing.
constexpr int64_t allowedGrowth = 256 << 10;

int64_t allowedBytes(const Call& call) {
  int64_t total = allowedGrowth;
  for (const Input& input : call.inputs) total += input.constant ? static_cast<int64_t>(input.constant->byteSize()) : 0;
  return total;
}

/// A Cast of a matrix of 8-bit weights is a DequantizeLinear by another name.
bool widensQuantisedWeight(const Call& call) {
  const Type& source = call.type(0);
  return call.op.isOneOf({"Cast", "CastLike"}) && bitsOf(source.element) <= 8 && source.element != DataType::Bool &&
         source.rank() > 1;
}

class FoldConstants : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    const Node& node = model()[id];
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      // CastLike reads only the type of its second input.
      if (node.inputs[slot] && !model()[node.inputs[slot]].constant && !(slot == 1 && node.op.is("CastLike")))
        return std::nullopt;
    }
    if (node.inputs.empty() || !firstOutput(node)) return std::nullopt;
    const Call call(model(), id);
    if (!mayBeComputed(call) || widensQuantisedWeight(call)) return std::nullopt;
    int64_t room = allowedBytes(call);
    for (const ValueId output : node.outputs) {
      if (!output) continue;
      const Type& type = model()[output].facts.type;
      const int64_t size = type.byteSize().value_or(0);
      if (type.composite || type.element == DataType::Unknown || size > room) return std::nullopt;
      room -= size;
    }
    return PassSite{{id}};
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    Call call(model(), site.nodes[0]);
    if (call.op.is("CastLike")) call.inputs[1] = Input::of(Tensor::ofBytes(call.type(1).element, {0}, {}));
    const std::vector<TensorPtr> results = compute(call);
    for (const TensorPtr& result : results) {
      if (std::cmp_greater(result->byteSize(), allowedBytes(call))) fail("its result is much larger than its inputs");
    }
    // Runtimes may keep what lies between two float16 operators in float, where it still has its meaning.
    for (size_t i = 0; i < results.size() && !call.op.isOneOf({"Cast", "CastLike"}); ++i) {
      if (results[i]->element() == DataType::Float16) checkRange(call, i, *results[i]);
    }
    replaceNode(transaction, site.nodes[0], results);
  }
};

}  // namespace

std::unique_ptr<Pass> makeFoldConstants(const Model& model) { return std::make_unique<FoldConstants>(model); }

}  // namespace graft
