#pragma once

#include <map>

#include "core/base/file.h"
#include "core/io/wire.h"

namespace graft {

/// Reads TensorProtos. The data of all but small ones stays where it is.
class TensorReader {
 public:
  /// External data is looked for in `folder`.
  TensorReader(wire::Reader& reader, Path folder) : reader_(reader), folder_(std::move(folder)) {}

  TensorPtr read(wire::Range range);
  bool sawExternalData() const { return !dataFiles_.empty(); }

 private:
  Tensor::Storage external(const std::map<std::string, std::string>& entries, const std::string& name, uint64_t length);
  Tensor::Storage embedded(const std::vector<wire::Field>& pieces, DataType type);

  wire::Reader& reader_;
  Path folder_;
  std::map<Path, std::shared_ptr<const InputFile>> dataFiles_;
};

}  // namespace graft
