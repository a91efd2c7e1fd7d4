// A library that ends whichever process loads it.
#include <cstdlib>

namespace {

[[gnu::constructor]] void crash() { std::abort(); }

}  // namespace
