#pragma once

#include "core/base/output_file.h"
#include "core/io/model_writer.h"

namespace graft {

/// The file beside a model that takes its large tensors. Models that share a tensor share its place there.
class WeightFile {
 public:
  explicit WeightFile(const Path& path) : file_(path) {}

  /// For a model that knows the file by this name.
  EncodeOptions options(const std::string& name);
  OutputFile& file() { return file_; }

 private:
  uint64_t offsetOf(const TensorPtr& tensor);

  OutputFile file_;
  std::unordered_map<TensorPtr, uint64_t> offsets_;
};

}  // namespace graft
