// The real window, at 1920 by 1080, on the platform that the environment names: offscreen unless one is set.
#include <QApplication>
#include <QElapsedTimer>
#include <QEventLoop>
#include <QTimer>

#include "tests/bench/models.h"
#include "tests/bench/support.h"
#include "ui/canvas/canvas.h"
#include "ui/main_window.h"

namespace graft::bench {
namespace {

using ui::Document;

double millisecondsOf(const QElapsedTimer& clock) { return static_cast<double>(clock.nsecsElapsed()) / 1e6; }

/// Notes the longest time for which the window's thread took no event.
class StallWatch {
 public:
  StallWatch() {
    QObject::connect(&beat_, &QTimer::timeout, [this] { note(); });
    beat_.start(2);
    clock_.start();
  }
  double note() {
    longest_ = std::max(longest_, millisecondsOf(clock_));
    clock_.start();
    return longest_;
  }

 private:
  QTimer beat_;
  QElapsedTimer clock_;
  double longest_ = 0;
};

class Window {
 public:
  Window() {
    window_.resize(1920, 1080);
    window_.show();
    QApplication::processEvents();
  }

  Document& document() { return window_.document(); }
  ui::Selection& selection() { return window_.selection(); }
  ui::Canvas& canvas() { return *window_.findChild<ui::Canvas*>(); }

  static void waitFor(const std::function<bool()>& isDone) {
    while (!isDone()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  void waitForIdle() {
    waitFor([&] { return document().isIdle(); });
  }
  /// Until the graph and its sites are both other than these, and painted.
  void waitForFrame(const void* view, const void* snapshot) {
    waitFor([&] {
      return document().view().get() != view && document().snapshot().get() != snapshot &&
             !document().snapshot()->isPending;
    });
    window_.repaint();
  }
  void open(const Path& model) {
    document().start(model, {}, {});
    waitForIdle();
  }

 private:
  ui::MainWindow window_;
};

void firstFrame(benchmark::State& state, const std::string& name) {
  const Path model = modelNamed(name);
  for ([[maybe_unused]] auto iteration : state) {
    QElapsedTimer clock;
    clock.start();
    Window window;
    StallWatch stalls;
    window.document().start(model, {}, {});
    Window::waitFor([&] { return window.document().view() != nullptr; });
    window.canvas().repaint();
    state.counters["graph_ms"] = millisecondsOf(clock);
    window.waitForFrame(nullptr, nullptr);
    const double seconds = millisecondsOf(clock) / 1000;
    state.SetIterationTime(seconds);
    window.waitForIdle();
    state.counters["stall_ms"] = stalls.note();
    state.counters["over_apply"] = seconds / applyUnchecked(model, TemporaryFolder()).seconds;
  }
}

void applyAll(benchmark::State& state, const std::string& name) {
  const Path model = modelNamed(name);
  for ([[maybe_unused]] auto iteration : state) {
    Window window;
    window.open(model);
    StallWatch stalls;
    QElapsedTimer clock;
    clock.start();
    window.document().applyAll();
    window.waitForFrame(window.document().view().get(), window.document().snapshot().get());
    state.SetIterationTime(millisecondsOf(clock) / 1000);
    window.waitForIdle();
    state.counters["stall_ms"] = stalls.note();
  }
}

/// From the command to the painted graph, for sites of each rule in turn, all over the model; and to its new sites.
void oneRewrite(benchmark::State& state, const std::string& name) {
  const Path model = modelNamed(name);
  Window window;
  window.open(model);
  size_t turn = 0;
  std::vector<double> sites;
  double slowest = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const std::shared_ptr<const Snapshot> snapshot = window.document().snapshot();
    std::vector<FindingsPtr> applicable = snapshot->findings;
    std::erase_if(applicable,
                  [](const FindingsPtr& item) { return item->matches.empty() || !item->rule->changesModel(); });
    const LiveFindings& findings = *applicable.at(++turn % applicable.size());
    const Site& site = findings.matches[turn * 7919 % findings.matches.size()];
    window.selection().pickSite(findings.rule->name, site);
    // As a quick user does: the check of the last rewrite is still running, and has to give way.
    QEventLoop glance;
    QTimer::singleShot(400, &glance, &QEventLoop::quit);
    glance.exec();
    QElapsedTimer clock;
    clock.start();
    window.document().applySite(findings.rule->name, site);
    const std::weak_ptr<const View> view = window.document().view();
    Window::waitFor([&] { return window.document().view() != view.lock(); });
    window.canvas().repaint();
    state.SetIterationTime(millisecondsOf(clock) / 1000);
    slowest = std::max(slowest, millisecondsOf(clock));
    window.waitForFrame(nullptr, snapshot.get());
    sites.push_back(millisecondsOf(clock));
  }
  std::ranges::sort(sites);
  state.counters["slowest_ms"] = slowest;
  state.counters["sites_median_ms"] = sites[sites.size() / 2];
  state.counters["sites_slowest_ms"] = sites.back();
}

/// Frames of panning at each zoom, and of zooming between them. The time is the mean frame at the slowest zoom.
void panAndZoom(benchmark::State& state, const std::string& name) {
  const Path model = modelNamed(name);
  Window window;
  window.open(model);
  ui::Canvas& canvas = window.canvas();
  window.document().reframe([scene = window.document().scene()](Framing& framing) {
    framing.closeOnly(scene->picture().modules, Framing::Closed::None);
  });
  window.waitForIdle();
  canvas.settle();
  constexpr int frames = 60;
  const auto meanFrame = [&](const std::function<void()>& move) {
    QElapsedTimer clock;
    clock.start();
    for (int i = 0; i < frames; ++i) {
      move();
      QApplication::processEvents();
    }
    return millisecondsOf(clock) / frames;
  };
  for ([[maybe_unused]] auto iteration : state) {
    double slowest = 0;
    for (const double zoom : {2.0, 1.0, 0.6, 0.37, 0.2, 0.1, 0.01, 0.001, 0.0001}) {
      canvas.lookAt(canvas.scene().bounds().center(), zoom);
      const double panning = meanFrame([&] { canvas.centreOn(canvas.centre() + QPointF(0, 23 / zoom)); });
      canvas.lookAt(canvas.scene().bounds().center(), zoom);
      const double zooming = meanFrame([&] { canvas.zoomBy(1.004); });
      state.counters[fmt::format("at_{}", zoom)] = std::max(panning, zooming);
      slowest = std::max({slowest, panning, zooming});
    }
    state.SetIterationTime(slowest / 1000);
  }
}

BENCHMARK_CAPTURE(firstFrame, llama_10k, "llama_10k")
    ->Name("window/firstFrame/llama_10k")
    ->UseManualTime()
    ->Iterations(1);
BENCHMARK_CAPTURE(firstFrame, llama_100k, "llama_100k")
    ->Name("window/firstFrame/llama_100k")
    ->UseManualTime()
    ->Iterations(1);
BENCHMARK_CAPTURE(firstFrame, unlike_30k, "unlike_30k")
    ->Name("window/firstFrame/unlike_30k")
    ->UseManualTime()
    ->Iterations(1);
BENCHMARK_CAPTURE(applyAll, llama_10k, "llama_10k")->Name("window/applyAll/llama_10k")->UseManualTime()->Iterations(1);
BENCHMARK_CAPTURE(applyAll, llama_100k, "llama_100k")
    ->Name("window/applyAll/llama_100k")
    ->UseManualTime()
    ->Iterations(1);
BENCHMARK_CAPTURE(oneRewrite, llama_10k, "llama_10k")
    ->Name("window/oneRewrite/llama_10k")
    ->UseManualTime()
    ->Iterations(20);
BENCHMARK_CAPTURE(oneRewrite, llama_100k, "llama_100k")
    ->Name("window/oneRewrite/llama_100k")
    ->UseManualTime()
    ->Iterations(20);
BENCHMARK_CAPTURE(panAndZoom, llama_10k, "llama_10k")
    ->Name("window/panAndZoom/llama_10k")
    ->UseManualTime()
    ->Iterations(1);
BENCHMARK_CAPTURE(panAndZoom, llama_100k, "llama_100k")
    ->Name("window/panAndZoom/llama_100k")
    ->UseManualTime()
    ->Iterations(1);

}  // namespace
}  // namespace graft::bench
