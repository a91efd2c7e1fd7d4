// graft-worker: runs ONNX Runtime and ONNX's shape inference for the other programs and the library.
#include <cstdio>

#include "core/worker/worker.h"

int main() try {
  graft::serveRequests(graft::answerRequest);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "graft-worker: %s\n", error.what());
  return 1;
}
