#include "core/eval/compute.h"

#include <utility>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/eval/bare_model.h"
#include "core/eval/kernels.h"
#include "core/eval/runtime.h"
#include "core/graph/lazy_constants.h"
#include "core/io/model_writer.h"
#include "core/ops/infer.h"
#include "core/ops/spelling.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

/// Runs a model of one node. Its inputs are fed, not embedded, which saves copying them.
RunResult runAlone(const Call& call) {
  Model model = bareModelFor(call.op.domain(), call.opset);
  const GraphId graph = Model::mainGraph;
  Node node{.op = call.op, .graph = graph, .attributes = {call.attributes.begin(), call.attributes.end()}};
  Fragment fragment{graph};
  NamedTensors feed;
  for (const Input& input : call.inputs) {
    node.inputs.emplace_back();
    if (!input) continue;
    feed.push_back({fmt::format("in{}", feed.size()), input.constant});
    node.inputs.back() =
        model.create(Value{.graph = graph, .name = feed.back().name, .facts = input.constant->facts()});
    fragment.inputs.push_back(node.inputs.back());
  }
  for (size_t i = 0; i < call.outputCount; ++i) {
    node.outputs.push_back(model.create(Value{.graph = graph, .name = fmt::format("out{}", i)}));
  }
  fragment.outputs = node.outputs;
  fragment.nodes = {model.create(std::move(node))};
  return runSmallModel(encodeFragment(model, fragment).toString(), feed);
}

/// The runtime leaves these divisions to the processor, which ends the process.
void checkDivision(const Call& call) {
  if (!call.op.isOneOf({"Div", "Mod"})) return;
  const Tensor& dividend = *call.inputs[0].constant;
  const Tensor& divisor = *call.inputs[1].constant;
  const DataType type = divisor.element();
  if (!isInteger(type) || !isPlain(type) || dividend.element() != type) return;
  const Sizes divisors = divisor.integers();
  if (contains(divisors, 0)) fail("{} divides by zero", call.op.name());
  const int64_t lowest = type == DataType::Int32 ? INT32_MIN : INT64_MIN;
  if (contains(divisors, -1) && contains(dividend.integers(), lowest)) fail("{} overflows", call.op.name());
}

std::vector<TensorPtr> computeWithRuntime(const Call& call) {
  RunResult result{.error = "ONNX Runtime has no opset that can express it"};
  if (call.opset <= runtimeOpset || !call.op.domain().empty()) {
    Call own = call;
    own.opset = std::min(call.opset, newestOpset(call.op.domain()));
    result = runAlone(own);
  } else {
    // The runtime lacks kernels for some of the newest versions.
    const Call newest = inNewestForm(call);
    for (const int opset : {runtimeOpset, 21, 18, 13}) {
      const Respelled spelled = respell(newest, opset);
      if (spelled.call) result = runAlone(*spelled.call);
      if (result.error.empty()) break;
    }
  }
  if (!result.error.empty()) fail("{} cannot be computed: {}", call.op.name(), result.error);
  for (size_t i = 0; i < call.outputCount; ++i) {
    if (i >= result.outputs.size() || result.outputs[i].name.ends_with(']'))
      fail("{} gives no plain tensor", call.op.name());
  }
  return mapped(result.outputs, &NamedTensor::tensor);
}

/// `first` is the type of the first output.
std::vector<TensorPtr> computeNow(const Call& call, const Type& first) {
  const auto sizes = call.outputCount == 1 && first.shape ? knownSizes(*first.shape) : std::nullopt;
  if (const TensorPtr result = sizes ? computeNatively(call, first.element, *sizes) : nullptr) return {result};
  checkDivision(call);
  return computeWithRuntime(call);
}

TensorPtr computeLater(const Call& call, const Type& type) {
  checkDivision(call);
  const auto ownInput = [](const Input& input) { return input ? Input::of(input.constant) : Input(); };
  const Call own(call.op, call.opset, mapped(call.inputs, ownInput), {call.attributes.begin(), call.attributes.end()},
                 1);
  return LazyConstants::make(type, [own, type] {
    TensorPtr result = computeNow(own, type)[0];
    if (std::cmp_not_equal(result->byteSize(), *type.byteSize()))
      fail("{} gives another size than was inferred", own.op.name());
    return result;
  });
}

}  // namespace

bool isDeterministic(const Call& call) {
  if (!call.form) return false;
  if (call.op.is("Dropout")) return call.opset >= 7 && call.integer("training_mode") == 0;
  const auto hasBody = [](const Attribute& attribute) { return !attribute.graphs().empty(); };
  return !isRandom(call.op) && std::ranges::none_of(call.attributes, hasBody);
}

bool mayBeComputed(const Call& call) {
  return isDeterministic(call) && !call.hasReference() && !call.op.is("Constant") && !call.op.definition() &&
         call.op.type() != "DequantizeLinear";
}

TensorPtr constantFrom(const Facts& facts) {
  if (!facts.elements || !facts.type.shape || !tracksElements(facts.type.element)) return nullptr;
  const auto values = knownSizes(*facts.elements);
  auto sizes = values ? knownSizes(*facts.type.shape) : std::nullopt;
  if (!values || !sizes || elementCount(*sizes) != std::ssize(*values)) return nullptr;
  return Tensor::ofIntegers(facts.type.element, std::move(*sizes), *values);
}

std::vector<TensorPtr> compute(const Call& call) {
  const Inferred inferred = infer(call);
  if (!inferred.error.empty()) fail("{}", inferred.error);
  for (const Facts& output : inferred.outputs) {
    if (output.type.byteSize().value_or(0) > largestComputedBytes) {
      fail("the result of {} would pass the limit of {}", call.op.name(), byteSize(largestComputedBytes));
    }
  }
  const Facts& first = inferred.outputs.at(0);
  if (call.outputCount == 1) {
    if (const TensorPtr known = constantFrom(first)) return {known};
    if (LazyConstants::takes(first.type)) return {computeLater(call, first.type)};
  }
  return computeNow(call, first.type);
}

}  // namespace graft
