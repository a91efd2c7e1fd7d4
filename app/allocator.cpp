// A model is a million small objects, and mimalloc makes and frees them faster than the C library does.
#include <mimalloc-new-delete.h>
