#include <QApplication>
#include <cstdio>

#include "core/worker/worker.h"
#include "tests/bench/support.h"

int main(int argc, char** argv) try {
  if (argc > 2 && argv[1] == graft::bench::measureFlag) return graft::bench::measureChild(argv + 2);
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  graft::useWorker(graft::siblingProgram("graft-worker"));
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmarks: %s\n", error.what());
  return 1;
}
