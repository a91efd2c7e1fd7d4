// Data for a model's inputs, as other tools store it.
#pragma once

#include "core/base/file.h"
#include "core/graph/tensor.h"
#include "core/io/destination.h"

namespace graft {

struct StoredArray {
  /// Empty where the file gives none.
  std::string name;
  TensorPtr tensor;
  /// Which input it is for, in a file such as `input_1.pb`.
  std::optional<size_t> position;
};

/// Reads `.npy`, `.npz`, a TensorProto, or a folder of `input_N.pb` or of `NAME.npy`, whatever the file is called.
std::vector<StoredArray> loadArrays(const Path& path);

/// An array's name as that of a file, in which a `/` is a `_`.
std::string fileStemFor(const std::string& name);

/// Writes each as `NAME.npy` into a folder, which it makes, and returns the names of the files. It writes none if one
/// of them is in use.
std::vector<std::string> saveArrays(const std::vector<StoredArray>& arrays, const Path& folder,
                                    const FilesInUse& inUse = {});

}  // namespace graft
