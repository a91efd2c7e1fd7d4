// From a key in the editor until the window has the rule's new matches and near misses.
#include <QApplication>
#include <QKeyEvent>

#include "tests/bench/models.h"
#include "tests/bench/support.h"
#include "ui/editor/editor_panel.h"
#include "ui/main_window.h"

namespace graft::bench {
namespace {

constexpr auto normRule = R"(rule norm {
  match {
    mean = ReduceMean(Pow(x, 2), axes: const)
    scaled = Mul(x, Div(1, Sqrt(Add(mean, epsilon: const))) | Reciprocal(Sqrt(Add(mean, epsilon))))
    y = Mul(Cast?(scaled, ...), weight: const)
  }
  require size(epsilon) == 1
  rewrite { y = RMSNormalization(x, weight, epsilon = item(epsilon)) }
}
)";

void waitUntil(const std::function<bool()>& isDone) {
  while (!isDone()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// With the default rules chosen too. Each key changes the exponent, and with it every site.
void typeInARule(benchmark::State& state, const std::string& name) {
  const Path model = modelNamed(name);
  const TemporaryFolder folder;
  writeFile(folder.path() / "norm.graft", normRule);
  ui::MainWindow window;
  ui::Document& document = window.document();
  window.show();
  document.start(model, {}, {});
  ui::RuleEdit& edit =
      static_cast<ui::EditorPanel*>(window.findChild<QWidget*>("editor"))->open(folder.path() / "norm.graft").edit();
  const auto hasFollowed = [&] {
    const LiveFindings* findings = document.snapshot() ? document.snapshot()->findingsOf("norm") : nullptr;
    return findings && findings->rule->span.source->text == edit.text();
  };
  const auto isAtRest = [&] { return hasFollowed() && document.isIdle(); };
  waitUntil(isAtRest);

  const size_t exponent = edit.text().find("2)");
  for (bool isSquare = false; state.KeepRunning(); isSquare = !isSquare) {
    edit.setTextCursor(edit.cursorAt(exponent, exponent + 1));
    QKeyEvent key(QEvent::KeyPress, isSquare ? Qt::Key_2 : Qt::Key_3, {}, isSquare ? "2" : "3");
    QApplication::sendEvent(&edit, &key);
    waitUntil(hasFollowed);
    window.repaint();
    state.PauseTiming();
    waitUntil(isAtRest);
    state.ResumeTiming();
  }
  const LiveFindings& findings = *document.snapshot()->findingsOf("norm");
  state.counters["sites"] = static_cast<double>(findings.matches.size() + findings.nearMisses.size());
}
BENCHMARK_CAPTURE(typeInARule, llama_10k, "llama_10k")->UseRealTime()->MeasureProcessCPUTime()->Iterations(20);
BENCHMARK_CAPTURE(typeInARule, llama_100k, "llama_100k")->UseRealTime()->MeasureProcessCPUTime()->Iterations(6);

}  // namespace
}  // namespace graft::bench
