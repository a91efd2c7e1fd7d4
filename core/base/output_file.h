// Writing files, so that nothing half written is ever seen or left behind. What has a name before it is complete is
// locked by its writer: that is how a later program tells what a kill has left.
#pragma once

#include <mutex>

#include "core/base/file.h"
#include "core/base/signals.h"

namespace graft {

/// Writes beside `path`, and takes its place on commit(). Until then, and on any error, the old file is untouched.
/// Where the file system allows, it has no name until then.
class OutputFile {
 public:
  explicit OutputFile(const Path& path);

  void write(std::string_view bytes);
  uint64_t size() const { return size_; }
  /// Brings all bytes to the disk, so that commit() has none left to write, and outlasts a loss of power.
  void sync();
  /// Needs sync().
  FileStamp stamp() const { return *stampOf(descriptor_); }

  void commit() { commitAs(path_); }
  /// Under another name in the same folder. It may be given several, if prepareCommit() allows.
  void commitAs(const Path& path);
  /// False where the file cannot have one more name.
  bool prepareCommit();

 private:
  void flush();

  Path path_;
  Descriptor descriptor_;
  std::optional<TransientPath> part_;
  std::string buffer_;
  uint64_t size_ = 0;
  bool durable_ = false;
};

/// Throws unless `path` is free, or is a file that may be replaced.
void checkWritable(const Path& path);
/// For Graft's own files. A path that a user names is written through a Destination.
void writeFile(const Path& path, std::string_view bytes);

/// A nameless file for data too large to keep in memory. It vanishes with its last reader.
class ScratchFile {
 public:
  ScratchFile();
  /// Returns the offset at which the bytes now stand.
  uint64_t append(std::string_view bytes);
  uint64_t size();
  const std::shared_ptr<const InputFile>& reader() const { return reader_; }

 private:
  std::mutex mutex_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
  std::shared_ptr<const InputFile> reader_;
};

/// A folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  const Path& path() const { return folder_->path(); }

 private:
  Descriptor lock_;
  std::optional<TransientPath> folder_;
};

/// Removes the unfinished files that killed programs have left in `folder`, and their temporary folders.
void removeLeftovers(const Path& folder);

}  // namespace graft
