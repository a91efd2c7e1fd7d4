// The list has fields that end in a zero byte: its version; the model, if one is being replaced; and for each data
// file, its name and its stamp.
#include "core/io/save_lock.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "core/base/error.h"
#include "core/io/data_files.h"

namespace graft {
namespace {

constexpr std::string_view version = "graft-save 1";

std::string textOf(const FileStamp& stamp) { return fmt::format("{} {} {}", stamp.inode, stamp.size, stamp.modified); }

}  // namespace

SaveLock::SaveLock(const Path& model) : model_(model), path_(folderOf(model) / ".graft-save") {
  while (!tryToLock()) {
    delay_.reset();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  removeOrphans();
}

SaveLock::~SaveLock() {  // NOLINT(bugprone-exception-escape): only running out of memory can throw.
  removeOrphans();
  ::unlink(path_.c_str());
}

bool SaveLock::tryToLock() {
  delay_.emplace();
  descriptor_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
  // That of another user.
  if (!descriptor_ && errno == EACCES && stampOf(path_))
    descriptor_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!descriptor_) failOnFile("write", model_);
  // Some network file systems have no locks, and a save there is better than none.
  if (::flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0) return errno != EWOULDBLOCK && errno != EINTR;
  // Its last holder may have removed it since it was opened.
  if (stampOf(descriptor_).value_or(FileStamp()).inode != stampOf(path_).value_or(FileStamp()).inode) return false;
  struct stat status{};
  const bool isOurs = ::fstat(descriptor_.get(), &status) == 0 && status.st_uid == ::geteuid();
  if (isOurs || status.st_size == 0)
    return (::fcntl(descriptor_.get(), F_GETFL) & O_ACCMODE) == O_RDWR || ::unlink(path_.c_str()) != 0;
  // Another user's list must not decide what is removed.
  if (::unlink(path_.c_str()) != 0) failOnFile("write", path_);
  return false;
}

void SaveLock::mayOrphan(const std::vector<DataFile>& files) {
  if (files.empty()) return;
  std::string list = std::string(version) + '\0' + (stampOf(model_) ? model_.filename().string() : "") + '\0';
  for (const auto& [name, stamp] : files) list += name.string() + '\0' + textOf(stamp) + '\0';
  if (::ftruncate(descriptor_.get(), 0) != 0 ||
      ::pwrite(descriptor_.get(), list.data(), list.size(), 0) != std::ssize(list))
    failOnFile("write", model_);
}

void SaveLock::removeOrphans() const {
  std::string list(stampOf(descriptor_).value_or(FileStamp()).size, '\0');
  if (list.empty() || ::pread(descriptor_.get(), list.data(), list.size(), 0) != std::ssize(list)) return;
  const std::vector<std::string> fields = absl::StrSplit(list, '\0');
  const Path folder = folderOf(path_);
  // A model that has been moved away since the kill may still need its data.
  if (fields.size() < 2 || fields[0] != version || !stampOf(folder / fields[1])) return;
  const DataFileUses uses(folder);
  for (size_t i = 2; i + 1 < fields.size(); i += 2) {
    const Path file = folder / Path(fields[i]).filename();
    if (const auto now = stampOf(file); now && textOf(*now) == fields[i + 1] && !uses.isNamed(file))
      ::unlink(file.c_str());
  }
}

}  // namespace graft
