// Runs the test class that the first argument names, or all of them. With `--real` next, it runs only the tests
// of exports, on the real models. Further arguments go to QtTest.
#include <QApplication>
#include <QMetaMethod>

#include "core/worker/worker.h"
#include "tests/support/fixtures.h"

std::map<std::string, std::function<std::unique_ptr<QObject>()>>& graft::test::registry() {
  static std::map<std::string, std::function<std::unique_ptr<QObject>()>> classes;
  return classes;
}

bool& graft::test::usesRealModels() {
  static bool uses = false;
  return uses;
}

bool& graft::test::hasSkipped() {
  static bool has = false;
  return has;
}

namespace {

constexpr int skipped = 77;

QStringList testsOfExports(const QMetaObject& test) {
  QStringList names;
  for (int i = test.methodOffset(); i < test.methodCount(); ++i) {
    const QString name = test.method(i).name();
    if (name.contains("exports", Qt::CaseInsensitive) && !name.endsWith("_data")) names << name;
  }
  return names;
}

}  // namespace

int main(int argc, char** argv) {
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  graft::useWorker(graft::siblingProgram("graft-worker"));
  QStringList arguments = QApplication::arguments();
  const std::string wanted = arguments.size() > 1 ? arguments.takeAt(1).toStdString() : "";
  const bool isReal = graft::test::usesRealModels() = arguments.removeOne("--real");
  if (isReal && !std::filesystem::exists(graft::test::sharedFile("corpus"))) return skipped;
  int failures = 0;
  bool ran = false;
  for (const auto& [name, make] : graft::test::registry()) {
    if (!wanted.empty() && name != wanted) continue;
    const std::unique_ptr<QObject> test = make();
    const QStringList chosen = isReal && arguments.size() == 1 ? testsOfExports(*test->metaObject()) : QStringList();
    failures += QTest::qExec(test.get(), arguments + chosen);
    ran = true;
  }
  return !ran || failures > 0 ? 1 : graft::test::hasSkipped() ? skipped : 0;
}
