#include "core/base/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <utility>

#include "core/base/error.h"

namespace graft {
namespace {

namespace fs = std::filesystem;

constexpr size_t bufferSize = size_t{1} << 16U;
constexpr std::string_view partStart = ".graft-", partEnd = ".part", scratchStart = ".graft-scratch-";

Path partBeside(const Path& path) {
  static std::atomic<unsigned> serial;
  return folderOf(path) / fmt::format("{}{}-{}{}", partStart, ::getpid(), serial++, partEnd);
}

std::string scratchPattern() {
  std::error_code error;
  const Path folder = fs::temp_directory_path(error);
  if (error) fail("there is no folder for temporary files; check TMPDIR");
  return (folder / fmt::format("{}XXXXXX", scratchStart)).string();
}

/// How a file without a name is given one.
std::string linkTo(const Descriptor& descriptor) { return fmt::format("/proc/self/fd/{}", descriptor.get()); }

/// Locks what was just made. False if another program has taken it for a leftover meanwhile.
bool claim(const Descriptor& descriptor, const Path& path) {
  ::flock(descriptor.get(), LOCK_EX);
  return ::access(path.c_str(), F_OK) == 0;
}

void removeUnclaimed(const Path& folder, std::string_view start, std::string_view end) {
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator(); next.increment(error)) {
    const std::string name = next->path().filename().string();
    if (!name.starts_with(start) || !name.ends_with(end)) continue;
    const Descriptor file(::open(next->path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat status{};
    if (std::error_code ignored; ::fstat(file.get(), &status) == 0 && status.st_uid == ::geteuid() &&
                                 ::flock(file.get(), LOCK_SH | LOCK_NB) == 0)
      fs::remove_all(next->path(), ignored);
  }
}

/// False on an error, which `errno` then names.
bool writeAt(int descriptor, uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes.remove_prefix(written);
    offset += written;
  }
  return true;
}

[[noreturn]] void failOnScratch(const Path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw FileError(fmt::format("there is no scratch space in {}: {}; make room there, or set TMPDIR to another folder",
                              folderOf(path).string(), cause));
}

}  // namespace

void checkWritable(const Path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return;
  if (fs::is_directory(path, ignored)) fail("cannot write {}: it is a folder", path.string());
  if (!fs::is_regular_file(path, ignored)) fail("cannot write {}: it is not a regular file", path.string());
  // Renaming would replace a read-only file all the same. A link is replaced, and what it points to is left alone.
  if (!fs::is_symlink(path, ignored) && ::access(path.c_str(), W_OK) != 0) failOnFile("write", path);
}

OutputFile::OutputFile(const Path& path) : path_(path) {
  checkWritable(path);
  descriptor_ = Descriptor(::open(folderOf(path).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  for (bool isClaimed = descriptor_ && claim(descriptor_, linkTo(descriptor_)); !isClaimed;) {
    const SignalDelay delay;
    const Path name = partBeside(path);
    descriptor_ = Descriptor(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!descriptor_ && errno != EEXIST) failOnFile("write", path);
    isClaimed = descriptor_ && claim(descriptor_, part_.emplace(name).path());
  }
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > bufferSize) flush();
  if (bytes.size() > bufferSize / 2 && buffer_.empty()) {
    if (!writeAt(descriptor_.get(), size_, bytes)) failOnFile("write", path_);
  } else {
    buffer_ += bytes;
  }
  size_ += bytes.size();
}

void OutputFile::flush() {
  if (!writeAt(descriptor_.get(), size_ - buffer_.size(), buffer_)) failOnFile("write", path_);
  buffer_.clear();
}

void OutputFile::sync() {
  flush();
  if (::fdatasync(descriptor_.get()) != 0 && errno != EINVAL) failOnFile("write", path_);
  durable_ = true;
}

bool OutputFile::prepareCommit() {
  const SignalDelay delay;
  while (!part_) {
    const Path name = partBeside(path_);
    if (::linkat(AT_FDCWD, linkTo(descriptor_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      part_.emplace(name);
    } else if (errno != EEXIST) {
      return false;
    }
  }
  return true;
}

void OutputFile::commitAs(const Path& path) {
  flush();
  // A new data file is no more public than its model.
  if (struct stat old{}; ::stat(path.c_str(), &old) == 0 || ::stat(path_.c_str(), &old) == 0)
    ::fchmod(descriptor_.get(), old.st_mode & 0777U);
  const SignalDelay delay;
  if (!prepareCommit() || ::rename(part_->path().c_str(), path.c_str()) != 0) failOnFile("write", path);
  part_.reset();
  // Files that refer to one another have to reach the disk in the order of their commits.
  if (durable_) ::fsync(Descriptor(::open(folderOf(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

void writeFile(const Path& path, std::string_view bytes) {
  removeUnclaimed(folderOf(path), partStart, partEnd);
  OutputFile file(path);
  file.write(bytes);
  file.sync();
  file.commit();
}

ScratchFile::ScratchFile() {
  std::string name = scratchPattern();
  const SignalDelay delay;
  descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) failOnScratch(name);
  ::unlink(name.c_str());
  reader_ = std::make_shared<InputFile>(Descriptor(descriptor_), name);
}

uint64_t ScratchFile::append(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (!writeAt(descriptor_, size_, bytes)) failOnScratch(reader_->path());
  return std::exchange(size_, size_ + bytes.size());
}

uint64_t ScratchFile::size() {
  const std::scoped_lock lock(mutex_);
  return size_;
}

TemporaryFolder::TemporaryFolder() {
  const SignalDelay delay;
  do {
    std::string name = scratchPattern();
    if (::mkdtemp(name.data()) == nullptr) failOnScratch(name);
    folder_.emplace(name);
    lock_ = Descriptor(::open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  } while (!claim(lock_, path()));
}

void removeLeftovers(const Path& folder) {
  removeUnclaimed(folder, partStart, partEnd);
  std::error_code ignored;
  removeUnclaimed(fs::temp_directory_path(ignored), scratchStart, "");
}

}  // namespace graft
