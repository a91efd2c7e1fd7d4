// A model is a million small objects, and mimalloc makes and frees them faster than the C library does.
#include <mimalloc-new-delete.h>
#include <sys/mman.h>

#include <cstdint>

namespace {

/// Filling memory 4 KB at a time takes a tenth of a short run. Most systems give huge pages only to those who ask, and
/// mimalloc has no option that asks for them without claiming them all at once. It is only a hint, and may be refused.
bool askForHugePages() noexcept {
  constexpr size_t hugePage = size_t{2} << 20U;
  auto* const block = static_cast<char*>(mi_malloc(1));
  char* const start = block + (hugePage - reinterpret_cast<uintptr_t>(block) % hugePage);
  mi_free(block);
  // The first blocks lie at the start of the address range that mimalloc has reserved.
  return ::madvise(start, mi_option_get_size(mi_option_arena_reserve) / 4 * 3, MADV_HUGEPAGE) == 0;
}

[[maybe_unused]] const bool hasHugePages = askForHugePages();

}  // namespace
