// Which models name which files for their external data.
#pragma once

#include <set>
#include <vector>

#include "core/base/file.h"

namespace graft {

/// Whether or not they exist. Nothing for a file that is no model; of a damaged one, those up to the damage.
std::vector<Path> dataFilesOf(const Path& model);

/// What the models in one folder name. A model counts by its content, so a copy called `m.onnx.bak` does too.
class DataFileUses {
 public:
  /// Leaves out the model whose file name is `except`.
  explicit DataFileUses(const Path& folder, const Path& except = {});

  /// Adds a model from anywhere.
  void add(const Path& model);
  /// Directly, or through a link. If a model could not be read, any file that exists may be its.
  bool isNamed(const Path& file) const;

 private:
  std::set<Path> named_;
  bool isComplete_ = true;
};

}  // namespace graft
