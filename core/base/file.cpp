#include "core/base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace graft {
namespace {

FileStamp stampFrom(const struct stat& status) {
  const auto seconds = static_cast<uint64_t>(status.st_mtim.tv_sec);
  return {status.st_ino, static_cast<uint64_t>(status.st_size),
          static_cast<int64_t>(seconds * 1'000'000'000 + status.st_mtim.tv_nsec)};
}

Descriptor openToRead(const Path& path) { return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)); }

/// False if the file ends too soon.
bool readAt(const Descriptor& descriptor, uint64_t offset, void* target, size_t length, const Path& name) {
  for (auto* next = static_cast<char*>(target); length > 0;) {
    const ssize_t got = ::pread(descriptor.get(), next, length, static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) failOnFile("read", name);
    if (got == 0) return false;
    next += got;
    offset += got;
    length -= got;
  }
  return true;
}

[[noreturn]] void failAsChanged(const Path& path) {
  throw FileError(fmt::format("another program has changed {}; open it again", path.string()));
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::optional<FileStamp> stampOf(const Path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(stampFrom(status)) : std::nullopt;
}

std::optional<FileStamp> stampOf(const Descriptor& descriptor) {
  struct stat status{};
  return ::fstat(descriptor.get(), &status) == 0 ? std::optional(stampFrom(status)) : std::nullopt;
}

InputFile::InputFile(const Path& path, HeldBy hold) : descriptor_(openToRead(path)), path_(path), watched_(true) {
  struct stat status{};
  if (!descriptor_ || ::fstat(descriptor_.get(), &status) != 0) failOnFile("open", path);
  if (S_ISDIR(status.st_mode)) fail("{} is a folder, not a file", path.string());
  if (!S_ISREG(status.st_mode)) fail("{} is not a regular file", path.string());
  stamp_ = stampFrom(status);
  if (hold == HeldBy::Descriptor) return;
  const size_t length = std::max<uint64_t>(size(), 1);
  void* start = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor_.get(), 0);
  if (start == MAP_FAILED && errno == ENOMEM) throw std::bad_alloc();
  if (start == MAP_FAILED) failOnFile("open", path);
  mapping_.reset(start, [length](void* mapped) { ::munmap(mapped, length); });
  descriptor_ = Descriptor();
}

InputFile::InputFile(Descriptor descriptor, Path name) : descriptor_(std::move(descriptor)), path_(std::move(name)) {}

void InputFile::read(uint64_t offset, void* target, size_t length) const {
  const Descriptor again = mapping_ ? openToRead(path_) : Descriptor();
  bool isWhole = false;
  if (mapping_ && stampOf(again).value_or(FileStamp()).inode != stamp_.inode) {
    // Its name is gone. Copying from the mapping itself would end the program if the file had been cut short.
    const auto address = reinterpret_cast<uintptr_t>(mapping_.get());
    isWhole = readAt(openToRead("/proc/self/mem"), address + offset, target, length, path_);
  } else {
    const Descriptor& source = mapping_ ? again : descriptor_;
    isWhole = readAt(source, offset, target, length, path_) && (!watched_ || stampOf(source) == stamp_);
  }
  if (!isWhole) failAsChanged(path_);
}

std::optional<Path> InputFile::pathForChild() const {
  const std::optional<FileStamp> named = watched_ ? stampOf(path_) : std::nullopt;
  const bool hasName = named && named->inode == stamp_.inode;
  if (!hasName && !descriptor_) return std::nullopt;
  if (watched_ && (hasName ? named : stampOf(descriptor_)) != stamp_) failAsChanged(path_);
  return hasName ? std::filesystem::absolute(path_)
                 : Path(fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_.get()));
}

std::string readFile(const Path& path) {
  const InputFile file(path);
  std::string bytes(file.size(), '\0');
  file.read(0, bytes.data(), bytes.size());
  return bytes;
}

void failOnFile(std::string_view action, const Path& path) {
  const int cause = errno;
  const bool isFull = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  const bool isClosed = action == "write" && (cause == EACCES || cause == EROFS || cause == EPERM);
  throw FileError(fmt::format("cannot {} {}: {}{}", action, path.string(), std::generic_category().message(cause),
                              isFull     ? "; make room, or choose another place"
                              : isClosed ? "; choose another place"
                                         : ""));
}

std::string extensionOf(const Path& path) { return lowerCase(path.extension().string()); }

Path folderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

Path resolved(const Path& path) {
  std::error_code error;
  const Path absolute = std::filesystem::absolute(path, error);
  const Path real = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : real;
}

Path withFolderResolved(const Path& path) { return resolved(folderOf(path)) / path.filename(); }

// Between folders as they really are, since `..` does not lead back through a symbolic link.
Path relativeTo(const Path& holder, const Path& path) {
  return withFolderResolved(path).lexically_proximate(resolved(folderOf(holder)));
}

Path siblingProgram(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

}  // namespace graft
