// A model is a million small objects, and mimalloc makes and frees them faster than the C library does.
#include <mimalloc.h>

#include <bit>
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
