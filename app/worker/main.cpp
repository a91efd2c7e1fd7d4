// graft-worker: runs Graphviz and ONNX Runtime for the window and the command line.
#include <cstdio>

#include "core/worker/worker.h"

int main() try {
  graft::serveRequests(graft::answerRequest);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "graft-worker: %s\n", error.what());
  return 1;
}
