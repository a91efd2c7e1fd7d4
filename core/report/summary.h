#pragma once

#include "core/graph/model.h"
#include "core/graph/shown_value.h"

namespace graft {

/// What `graft info` says of a model.
struct ModelSummary {
  struct Port {
    std::string name;
    Type type;
    bool hasDefault = false;
  };

  int64_t irVersion = 0;
  std::vector<OpsetImport> opsets;
  size_t nodes = 0, subgraphs = 0, functions = 0;
  uint64_t weightBytes = 0;
  bool externalData = false;
  std::vector<Port> inputs, outputs;
  /// The commonest first, without Constant.
  std::vector<std::pair<std::string, size_t>> operators;
  /// What is wrong with it, or beyond Graft, although it opens.
  std::vector<std::string> problems;
  /// Those of the main graph, where they were asked for.
  std::optional<std::vector<ShownValue>> values;
};

ModelSummary summarise(const Model& model);
/// A sentence for each fault, with the name of the model's file.
std::vector<std::string> faultsOf(const Model& model);

}  // namespace graft
