#include "core/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace graft {
namespace {

constexpr size_t bufferSize = size_t{1} << 20U;

[[noreturn]] void failOn(std::string_view action, const Path& path) {
  const int cause = errno;
  const bool isFull = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  const bool isClosed = action == "write" && (cause == EACCES || cause == EROFS || cause == EPERM);
  throw FileError(fmt::format("cannot {} {}: {}{}", action, path.string(), std::generic_category().message(cause),
                              isFull     ? "; make room, or choose another place"
                              : isClosed ? "; choose another place"
                                         : ""));
}

FileStamp stampFrom(const struct stat& status) {
  const auto seconds = static_cast<uint64_t>(status.st_mtim.tv_sec);
  return {status.st_ino, static_cast<uint64_t>(status.st_size),
          static_cast<int64_t>(seconds * 1'000'000'000 + status.st_mtim.tv_nsec)};
}

Path folderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

Path temporaryBeside(const Path& path) {
  static std::atomic<unsigned> serial;
  return folderOf(path) / fmt::format(".graft-{}-{}.part", ::getpid(), serial++);
}

/// How a file without a name is given one.
std::string linkTo(const Descriptor& descriptor) { return fmt::format("/proc/self/fd/{}", descriptor.get()); }

void writeAt(int descriptor, uint64_t offset, std::string_view bytes, const Path& name) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) failOn("write", name);
    bytes.remove_prefix(written);
    offset += written;
  }
}

std::string temporaryPattern() {
  std::error_code error;
  const Path folder = std::filesystem::temp_directory_path(error);
  if (error) fail("there is no folder for temporary files; check TMPDIR");
  return (folder / "graft-XXXXXX").string();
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

InputFile::InputFile(const Path& path)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), path_(path), watched_(true) {
  struct stat status{};
  if (descriptor_.get() < 0 || ::fstat(descriptor_.get(), &status) != 0) failOn("open", path);
  if (S_ISDIR(status.st_mode)) fail("{} is a folder, not a file", path.string());
  if (!S_ISREG(status.st_mode)) fail("{} is not a regular file", path.string());
  stamp_ = stampFrom(status);
}

InputFile::InputFile(Descriptor descriptor, Path name) : descriptor_(std::move(descriptor)), path_(std::move(name)) {}

void InputFile::read(uint64_t offset, void* target, size_t length) const {
  auto* next = static_cast<char*>(target);
  while (length > 0) {
    const ssize_t got = ::pread(descriptor_.get(), next, length, static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) failOn("read", path_);
    if (got == 0) break;
    next += got;
    offset += got;
    length -= got;
  }
  struct stat status{};
  const bool changed = watched_ && ::fstat(descriptor_.get(), &status) == 0 && stampFrom(status) != stamp_;
  if (changed || length > 0)
    throw FileError(fmt::format("another program has changed {}; open it again", path_.string()));
}

OutputFile::OutputFile(const Path& path) : path_(path) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) fail("cannot write {}: it is not a regular file", path.string());
  // Renaming would replace a read-only file all the same. A link is replaced, and what it points to is left alone.
  if (std::error_code ignored;
      exists && !std::filesystem::is_symlink(path, ignored) && ::access(path.c_str(), W_OK) != 0)
    failOn("write", path);
  descriptor_ = Descriptor(::open(folderOf(path).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  if (descriptor_.get() < 0 || ::access(linkTo(descriptor_).c_str(), F_OK) != 0) {
    temporary_ = temporaryBeside(path);
    descriptor_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  if (descriptor_.get() < 0) failOn("write", path);
  if (exists) ::fchmod(descriptor_.get(), old.st_mode & 0777U);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > bufferSize) flush();
  if (bytes.size() > bufferSize / 2 && buffer_.empty()) {
    writeAt(descriptor_.get(), size_, bytes, path_);
  } else {
    buffer_ += bytes;
  }
  size_ += bytes.size();
}

void OutputFile::flush() {
  writeAt(descriptor_.get(), size_ - buffer_.size(), buffer_, path_);
  buffer_.clear();
}

void OutputFile::sync() {
  flush();
  if (::fdatasync(descriptor_.get()) != 0 && errno != EINVAL) failOn("write", path_);
  durable_ = true;
}

void OutputFile::commit() {
  flush();
  while (temporary_.empty()) {
    const Path name = temporaryBeside(path_);
    if (::linkat(AT_FDCWD, linkTo(descriptor_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      temporary_ = name;
    } else if (errno != EEXIST) {
      failOn("write", path_);
    }
  }
  if (::rename(temporary_.c_str(), path_.c_str()) != 0) failOn("write", path_);
  temporary_.clear();
  // Files that refer to one another have to reach the disk in the order of their commits.
  if (durable_) ::fsync(Descriptor(::open(folderOf(path_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

ScratchFile::ScratchFile() {
  std::string name = temporaryPattern();
  descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) failOn("create", name);
  ::unlink(name.c_str());
  reader_ = std::make_shared<InputFile>(Descriptor(descriptor_), name);
}

uint64_t ScratchFile::append(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  writeAt(descriptor_, size_, bytes, reader_->path());
  return std::exchange(size_, size_ + bytes.size());
}

uint64_t ScratchFile::size() {
  const std::scoped_lock lock(mutex_);
  return size_;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = temporaryPattern();
  if (::mkdtemp(name.data()) == nullptr) failOn("create", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string readFile(const Path& path) {
  const InputFile file(path);
  std::string bytes(file.size(), '\0');
  file.read(0, bytes.data(), bytes.size());
  return bytes;
}

void writeFile(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.sync();
  file.commit();
}

std::string extensionOf(const Path& path) { return lowerCase(path.extension().string()); }

Path siblingProgram(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

}  // namespace graft
