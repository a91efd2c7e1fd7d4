// Paths, and reading files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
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
  explicit operator bool() const { return number_ >= 0; }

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
std::optional<FileStamp> stampOf(const Descriptor& descriptor);

/// An open file that is read by position, from any thread. It stays readable after its name is replaced.
class InputFile {
 public:
  /// A process may have only so many descriptors. A mapping takes none, but each read is slower.
  enum class HeldBy : uint8_t { Descriptor, Mapping };

  explicit InputFile(const Path& path, HeldBy hold = HeldBy::Descriptor);
  /// Reads a file that the caller made, and may still append to.
  InputFile(Descriptor descriptor, Path name);

  const Path& path() const { return path_; }
  uint64_t size() const { return stamp_.size; }
  /// As it was when it was opened.
  const FileStamp& stamp() const { return stamp_; }
  /// Throws if another program has written to the file since it was opened: its bytes can no longer be trusted.
  void read(uint64_t offset, void* target, size_t length) const;
  /// A path by which a child process can open this very file, if there is one. It throws as read() does.
  std::optional<Path> pathForChild() const;
  /// Null unless it is held by a mapping. Reading there ends the process if the file has been cut short.
  const char* mapped() const { return static_cast<const char*>(mapping_.get()); }

 private:
  Descriptor descriptor_;
  std::shared_ptr<void> mapping_;
  Path path_;
  FileStamp stamp_;
  bool watched_ = false;
};

std::string readFile(const Path& path);

/// Throws a FileError for `errno`, as in "cannot write PATH: No space left on device".
[[noreturn]] void failOnFile(std::string_view action, const Path& path);

/// The extension in lower case, with its dot.
std::string extensionOf(const Path& path);
/// "." for a bare name.
Path folderOf(const Path& path);
/// Absolute, with all links followed. The file need not exist.
Path resolved(const Path& path);
/// The same, but a file that is itself a link stays one.
Path withFolderResolved(const Path& path);
/// `path` as the file `holder` has to write it, so that both can move together.
Path relativeTo(const Path& holder, const Path& path);

/// The path of a program that is installed beside the running one.
Path siblingProgram(std::string_view name);

}  // namespace graft
