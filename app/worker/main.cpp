// graft-worker: runs ONNX Runtime and ONNX's shape inference for the other programs and the library.
#include <cstdio>

#include "core/worker/worker.h"

// Its only argument, if there is one, is the library to load as ONNX Runtime.
int main(int argc, char** argv) try {
  if (argc > 1) graft::loadRuntimeFrom(argv[1]);
  graft::serveRequests(graft::answerRequest);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "graft-worker: %s\n", error.what());
  return 1;
}
