// The field numbers of onnx.proto that Graft interprets.
#pragma once

#include <cstdint>
#include <string_view>

namespace graft::field {

namespace model {
constexpr uint32_t irVersion = 1, graph = 7, opsetImport = 8, functions = 25;
}
namespace opset {
constexpr uint32_t domain = 1, version = 2;
}
namespace graph {
constexpr uint32_t node = 1, name = 2, initializer = 5, input = 11, output = 12, valueInfo = 13, sparseInitializer = 15;
}
namespace function {
constexpr uint32_t name = 1, input = 4, output = 5, node = 7, opsetImport = 9, domain = 10, attributeProto = 11,
                   valueInfo = 12, overload = 13;
}
namespace node {
constexpr uint32_t input = 1, output = 2, name = 3, opType = 4, attribute = 5, domain = 7, overload = 8, metadata = 9;
}
namespace attribute {
constexpr uint32_t name = 1, f = 2, i = 3, s = 4, t = 5, g = 6, floats = 7, ints = 8, strings = 9, graphs = 11,
                   type = 20, reference = 21;
}
namespace tensor {
constexpr uint32_t dims = 1, dataType = 2, floatData = 4, int32Data = 5, stringData = 6, int64Data = 7, name = 8,
                   rawData = 9, doubleData = 10, uint64Data = 11, externalData = 13, dataLocation = 14;
}
namespace sparse {
constexpr uint32_t values = 1;
}
namespace info {
constexpr uint32_t name = 1, type = 2;
}
namespace type {
constexpr uint32_t tensor = 1, denotation = 6, element = 1, shape = 2, dim = 1, dimValue = 1, dimParam = 2;
}
namespace entry {
constexpr uint32_t key = 1, value = 2;
}

/// The key in a node's metadata under which the rule that made it is recorded.
constexpr std::string_view madeByKey = "graft.rule";

}  // namespace graft::field
