// Runs the test class that the first argument names, or all of them. Further arguments go to QtTest.
#include <QApplication>

#include "core/worker/worker.h"
#include "tests/support/registry.h"

std::map<std::string, std::function<std::unique_ptr<QObject>()>>& graft::test::registry() {
  static std::map<std::string, std::function<std::unique_ptr<QObject>()>> classes;
  return classes;
}

int main(int argc, char** argv) {
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  graft::useWorker(graft::siblingProgram("graft-worker"));
  QStringList arguments = QApplication::arguments();
  const std::string wanted = arguments.size() > 1 ? arguments.takeAt(1).toStdString() : "";
  int failures = 0;
  bool ran = false;
  for (const auto& [name, make] : graft::test::registry()) {
    if (!wanted.empty() && name != wanted) continue;
    failures += QTest::qExec(make().get(), arguments);
    ran = true;
  }
  return ran && failures == 0 ? 0 : 1;
}
