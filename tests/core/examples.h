// Models written in the syntax of a rule's examples, which is shorter than ONNX text and makes up weights.
#pragma once

#include "core/verify/examples.h"
#include "tests/support/fixtures.h"

namespace graft::test {

/// `example` is "(x: float[2]) { y = Relu(x) }". Operators on constants are computed.
inline Model exampleModel(const std::string& example, int opset = 18) {
  const RuleText text = RuleText::probe("match { y = Relu(x) }\nexample " + example);
  return buildExample(text.rules()[0]->examples[0], opset, true);
}

/// The nodes whose operator's name holds `part`, without calls of functions.
inline size_t countLike(const Model& model, std::string_view part) {
  return std::ranges::count_if(model.nodes(), [&](NodeId id) {
    const Op op = model[id].op;
    return op.type().find(part) != std::string::npos && (op.domain().empty() || op.domain() == "com.microsoft");
  });
}

}  // namespace graft::test
