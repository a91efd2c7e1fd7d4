// The last defence around foreign code that is called too often to run in another process: ONNX's shape inference,
// which divides by, and indexes with, what a model tells it.
#pragma once

#include <functional>

namespace graft {

/// Takes over the signals of a division by zero and of a bad address. It is for a program to call, not for a library.
void installCrashGuard();

/// Returns false if `work` was ended by one of those signals, and the guard is installed. Its destructors have then not
/// run, so it must hold no lock, and change nothing that the caller goes on to use.
bool survives(const std::function<void()>& work);

}  // namespace graft
