#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace graft {

using Path = std::filesystem::path;

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();
  int get() const { return number_; }

 private:
  int number_;
};

/// Tells one state of a file from another, without reading it.
struct FileStamp {
  uint64_t inode = 0, size = 0;
  int64_t modified = 0;
  bool operator==(const FileStamp&) const = default;
};

/// Of whatever has that name now. Nothing if it is gone.
std::optional<FileStamp> stampOf(const Path& path);

/// An open file that is read by position, from any thread. It stays readable after its name is replaced.
class InputFile {
 public:
  explicit InputFile(const Path& path);
  /// Reads a file that the caller made, and may still append to.
  InputFile(Descriptor descriptor, Path name);

  const Path& path() const { return path_; }
  uint64_t size() const { return stamp_.size; }
  /// As it was when it was opened.
  const FileStamp& stamp() const { return stamp_; }
  /// Throws if another program has written to the file since it was opened: its bytes can no longer be trusted.
  void read(uint64_t offset, void* target, size_t length) const;

 private:
  Descriptor descriptor_;
  Path path_;
  FileStamp stamp_;
  bool watched_ = false;
};

/// Writes beside `path`, and takes its place on commit(). Until then, and on any error, the old file is untouched.
/// Where the file system allows, it has no name until then, so that a killed program leaves nothing behind.
class OutputFile {
 public:
  explicit OutputFile(const Path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  uint64_t size() const { return size_; }
  /// Brings all bytes to the disk, so that commit() has none left to write, and outlasts a loss of power.
  void sync();
  void commit();

 private:
  void flush();

  Path path_;
  /// Empty while the file has no name.
  Path temporary_;
  Descriptor descriptor_;
  std::string buffer_;
  uint64_t size_ = 0;
  bool durable_ = false;
};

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
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  const Path& path() const { return path_; }

 private:
  Path path_;
};

std::string readFile(const Path& path);
void writeFile(const Path& path, std::string_view bytes);

/// The extension in lower case, with its dot.
std::string extensionOf(const Path& path);

/// The path of a program that is installed beside the running one.
Path siblingProgram(std::string_view name);

}  // namespace graft
