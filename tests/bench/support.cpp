#include "tests/bench/support.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QProcess>
#include <algorithm>

#include "core/base/error.h"

namespace graft::bench {

double medianOf(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  return numbers.empty() ? 0 : numbers[numbers.size() / 2];
}

int measureChild(char** command) {
  int status = 1;
  rusage usage{};
  const double seconds = secondsFor([&] {
    if (pid_t child = 0; ::posix_spawn(&child, command[0], nullptr, nullptr, command, environ) == 0)
      ::wait4(child, &status, 0, &usage);
  });
  fmt::print(stderr, "\n{} {}", seconds, usage.ru_maxrss);
  return status == 0 ? 0 : 1;
}

ProcessRun runGraft(const std::vector<std::string>& arguments) {
  QStringList all{QString::fromUtf8(measureFlag), QString::fromStdString(siblingProgram("graft").string())};
  for (const std::string& argument : arguments) all << QString::fromStdString(argument);
  QProcess process;
  process.start(QString::fromStdString(siblingProgram("benchmarks").string()), all);
  process.waitForFinished(-1);
  const QByteArray errors = process.readAllStandardError();
  const QList<QByteArray> figures = errors.mid(errors.lastIndexOf('\n') + 1).split(' ');
  if (process.exitCode() != 0 || figures.size() != 2) fail("graft {} failed: {}", arguments[0], errors.toStdString());
  return {figures[0].toDouble(), figures[1].toDouble() / 1024, process.readAllStandardOutput().toStdString()};
}

ProcessRun applyUnchecked(const Path& model, const TemporaryFolder& folder, const std::vector<std::string>& options) {
  std::vector<std::string> arguments{"apply", model, "-o", folder.path() / "out.onnx", "--verify", "none"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return runGraft(arguments);
}

}  // namespace graft::bench
