#pragma once

#include <map>

#include "core/base/file.h"
#include "core/graph/model.h"
#include "core/io/wire.h"

namespace graft {

/// For a file that is a model, but breaks the rules of the format.
std::string withAdviceToMend(std::string_view fault);

/// Reads TensorProtos. The data of all but small ones stays where it is. A tensor whose data is missing or does not
/// fit it is read without, and its fault is noted.
class TensorReader {
 public:
  /// External data is looked for in `folder`.
  TensorReader(wire::Reader& reader, Path folder) : reader_(reader), folder_(std::move(folder)) {}

  TensorPtr read(std::span<const wire::Range> parts);
  TensorPtr read(wire::Range range) { return read({&range, 1}); }
  /// The TensorProto as it stands, but with its data inside if that is external.
  std::string selfContained(wire::Range range);

  /// The external data that was found so far.
  std::vector<std::shared_ptr<const InputFile>> dataFiles() const;
  /// One for each data file that is missing or short, and for each other tensor without data; with the first such
  /// tensor.
  const std::vector<std::pair<ModelFault, TensorPtr>>& faults() const { return faults_; }

 private:
  using Entries = std::map<std::string, std::string>;
  struct DataFile {
    std::shared_ptr<const InputFile> file;
    Bytes fault;
  };

  Tensor::Storage external(const Entries& entries, const std::string& name, uint64_t length);
  Tensor::Storage embedded(std::vector<wire::Field> pieces, DataType type);
  DataFile& open(const Path& location);
  Bytes addFault(std::string message, const Path& missingFile = {});

  wire::Reader& reader_;
  Path folder_;
  std::map<Path, DataFile> dataFiles_;
  std::vector<std::pair<ModelFault, TensorPtr>> faults_;
};

/// The file that an encoded TensorProto names for its data, as it is written; else empty.
std::string dataFileOf(wire::Reader& reader, wire::Range tensor);

}  // namespace graft
