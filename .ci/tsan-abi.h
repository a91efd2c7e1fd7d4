// Included first in every file of the `thread` preset. Protobuf adds a member to each message where it sees
// ThreadSanitizer, and libonnx was built without one.
#include <absl/base/config.h>
#undef ABSL_HAVE_THREAD_SANITIZER
