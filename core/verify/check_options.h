// Sizes and data for the checks, as users give them. Each function throws where they do not fit the model.
#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// "batch=2". Returns false if no input has that dimension.
bool addDimension(CheckSettings& settings, const Model& model, const std::string& text);

/// "x=1,3,4", "x:1x3x4", "x=[1, 3, 4]", several of these with commas between, or a bare shape for the only input.
void addShapes(CheckSettings& settings, const Model& model, const std::string& text);

struct DataOption {
  /// Empty where the file says which inputs it is for, or the model has only one.
  std::string input;
  Path file;
};
/// "x=FILE", "x:FILE" or "FILE".
DataOption parseDataOption(const Model& model, const std::string& text);
/// Numbers take the input's type: floats are rounded to it, and whole numbers must fit it.
void addData(CheckSettings& settings, const Model& model, const DataOption& data);

/// All of these together.
struct InputChoice {
  std::vector<std::string> dims, shapes;
  std::vector<DataOption> data;
  int threads = 1;
};

/// Writes a `.npy` file for each, in a folder that addData() reads back.
void saveInputs(const NamedTensors& inputs, const Path& folder);

}  // namespace graft
