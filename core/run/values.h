// One run of a model, for what its values hold.
#pragma once

#include "core/graph/model.h"
#include "core/inspect/weight_statistics.h"
#include "core/io/destination.h"
#include "core/verify/verification.h"

namespace graft {

struct ComputedValue {
  /// A part of a sequence is `name[0]`.
  std::string name;
  TensorPtr tensor;
  /// Nothing for strings and complex numbers.
  std::optional<WeightStatistics> statistics;
  /// Its name in the folder, once it has been saved.
  std::string file;

  /// All elements of a small one, or else its range and mean. May be empty.
  std::string contents() const;
};

/// A value with elements that are NaN or infinite.
struct NotFinite {
  std::string value;
  /// The node that makes it. It is empty for an input.
  std::string node;
  NodeId maker;
  Op op;
  uint64_t nans = 0, infinities = 0, elements = 0;
  /// A constant of that node that is not finite either, as a mask's is.
  std::string constant;

  /// "the Log `a` makes 1 NaN among 4 elements".
  std::string summary() const;
};

struct ModelRun {
  /// ONNX Runtime's version, and describeFeed().
  std::string runtime, inputs;
  bool guessedSizes = false;
  std::vector<ComputedValue> values;
  /// The earliest of all that the values are computed from. An infinity is often meant, so the first NaN counts apart.
  std::optional<NotFinite> firstNotFinite, firstNan;
};

/// Computes the values of the main graph that have these names, or else the outputs, and only what they need. Throws
/// where there is no such value, or the model fails.
ModelRun runModel(const Model& model, const std::vector<std::string>& names, const Checker& checker);

/// Writes each value as a `.npy` file, and notes its name. Complex numbers get none.
void saveValues(ModelRun& run, const Path& folder, const FilesInUse& inUse);

}  // namespace graft
