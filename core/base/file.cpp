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
  const std::string reason = std::generic_category().message(errno);
  throw FileError(fmt::format("cannot {} {}: {}", action, path.string(), reason));
}

int64_t modificationTime(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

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

InputFile::InputFile(const Path& path)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), path_(path), watched_(true) {
  struct stat status{};
  if (descriptor_.get() < 0 || ::fstat(descriptor_.get(), &status) != 0) failOn("open", path);
  if (S_ISDIR(status.st_mode)) fail("{} is a folder, not a file", path.string());
  if (!S_ISREG(status.st_mode)) fail("{} is not a regular file", path.string());
  size_ = status.st_size;
  modified_ = modificationTime(status);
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
  const bool changed = watched_ && ::fstat(descriptor_.get(), &status) == 0 &&
                       (modificationTime(status) != modified_ || std::cmp_not_equal(status.st_size, size_));
  if (changed || length > 0)
    throw FileError(fmt::format("another program has changed {}; open it again", path_.string()));
}

OutputFile::OutputFile(const Path& path) : path_(path) {
  static std::atomic<unsigned> serial;
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) fail("cannot write {}: it is not a regular file", path.string());
  temporary_ = path.parent_path() / fmt::format(".graft-{}-{}.part", ::getpid(), serial++);
  descriptor_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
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
}

void OutputFile::commit() {
  flush();
  if (::rename(temporary_.c_str(), path_.c_str()) != 0) failOn("write", path_);
  temporary_.clear();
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
