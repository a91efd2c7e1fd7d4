// A model is a million small objects, and mimalloc makes and frees them faster than the C library does.
#include <mimalloc.h>
#include <sys/mman.h>

#include <bit>
#include <cstdint>
#include <new>

// mimalloc's own operators abort where memory runs out, since its library is built as C.
void* operator new(size_t size) {
  // Each class of such sizes has pages of its own, of up to 4 MB, and a growing vector would touch a dozen of them.
  constexpr size_t smallest = 8U << 10U;
  constexpr size_t largest = 512U << 10U;
  void* const block = mi_malloc(size > smallest && size <= largest ? std::bit_ceil(size) : size);
  if (!block) throw std::bad_alloc();
  return block;
}
void* operator new[](size_t size) { return operator new(size); }
void operator delete(void* block) noexcept { mi_free(block); }
void operator delete[](void* block) noexcept { mi_free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { mi_free(block); }
void operator delete[](void* block, size_t /*size*/) noexcept { mi_free(block); }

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
