// Small models spelled as exporters spell them, with seeded weights, so that the tests need no model files.
#pragma once

#include <string>
#include <vector>

namespace graft::test {

struct GeneratedModel {
  std::string name, text;  ///< `text` is ONNX text with its header.
};

/// bert, gpt, llama, llama_fp16, mobilenet, nhwc, resnet_qdq and branches; the same text on every platform.
const std::vector<GeneratedModel>& generatedModels();

}  // namespace graft::test
