// ONNX's own schemas, for the files that wrap libonnx. Its registry builds all of them at the first question, which is
// a tenth of a short run; here each is built when it is asked for.
#pragma once

#include <string_view>
#include <vector>

namespace onnx {
class OpSchema;
}

namespace graft {

/// The version in force at `opset`, or null. It lives as long as the process.
const onnx::OpSchema* onnxSchema(std::string_view type, int opset, std::string_view domain);

/// The operators of all of ONNX's domains.
std::vector<std::string_view> onnxOperatorTypes();

}  // namespace graft
