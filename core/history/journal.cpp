// A recipe is replaced on each write, so the lock is on a file beside it. The system lifts it however its owner ends.
#include "core/history/journal.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdlib>
#include <system_error>

#include "core/base/algorithm.h"
#include "core/base/output_file.h"

namespace graft {
namespace {

constexpr std::string_view lockExtension = ".lock";

Path lockOf(Path recipe) { return recipe.replace_extension(lockExtension); }

bool isLocked(const Path& recipe) {
  const Descriptor lock(::open(lockOf(recipe).c_str(), O_RDONLY | O_CLOEXEC));
  return lock.get() >= 0 && ::flock(lock.get(), LOCK_SH | LOCK_NB) != 0;
}

}  // namespace

void Journal::write(const Recipe& recipe) { writeText(recipeText(recipe, folder_ / "work.json")); }

void Journal::writeText(std::string_view json) {
  if (recipe_.empty()) {
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    std::string name = (folder_ / "work-XXXXXX").string().append(lockExtension);
    lock_ = Descriptor(::mkostemps(name.data(), lockExtension.size(), O_CLOEXEC));
    if (lock_.get() < 0 || ::flock(lock_.get(), LOCK_EX) != 0)
      fail("cannot keep unsaved work in {}: {}", folder_.string(), std::generic_category().message(errno));
    recipe_ = Path(name).replace_extension(".json");
  }
  writeFile(recipe_, json);
}

void Journal::clear() {
  if (!recipe_.empty()) discard(std::exchange(recipe_, {}));
  lock_ = Descriptor();
}

std::vector<Path> Journal::abandoned(const Path& folder) {
  std::vector<std::pair<std::filesystem::file_time_type, Path>> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".json" && !isLocked(entry.path()))
      found.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(found, std::greater());
  return mapped(found, [](const auto& entry) { return entry.second; });
}

void Journal::discard(const Path& recipe) {
  std::error_code ignored;
  std::filesystem::remove(recipe, ignored);
  std::filesystem::remove(lockOf(recipe), ignored);
}

}  // namespace graft
