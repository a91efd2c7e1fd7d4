#pragma once

#include <map>

#include "core/base/file.h"
#include "core/io/wire.h"

namespace graft {

/// For a file that is a model, but breaks the rules of the format so that it means nothing.
template <class... Args>
[[noreturn]] void failBroken(fmt::format_string<Args...> format, Args&&... args) {
  fail("{}; mend it with the tool that wrote it, or export it again", fmt::format(format, std::forward<Args>(args)...));
}

/// Reads TensorProtos. The data of all but small ones stays where it is.
class TensorReader {
 public:
  /// External data is looked for in `folder`.
  TensorReader(wire::Reader& reader, Path folder) : reader_(reader), folder_(std::move(folder)) {}

  TensorPtr read(wire::Range range);
  /// The external data that was named so far.
  std::vector<std::shared_ptr<const InputFile>> dataFiles() const;

 private:
  Tensor::Storage external(const std::map<std::string, std::string>& entries, const std::string& name, uint64_t length);
  Tensor::Storage embedded(const std::vector<wire::Field>& pieces, DataType type);

  wire::Reader& reader_;
  Path folder_;
  std::map<Path, std::shared_ptr<const InputFile>> dataFiles_;
};

}  // namespace graft
