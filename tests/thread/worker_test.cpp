// Child processes that die or hang, and work that is shared between threads.
#include "core/worker/worker.h"

#include <sched.h>

#include <csignal>
#include <future>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/eval/runnable.h"
#include "core/history/recipe.h"
#include "core/io/model_file.h"
#include "core/report/json.h"
#include "core/rewrite/driver.h"
#include "tests/support/fixtures.h"
#include "ui/document/engine_thread.h"

namespace graft::test {
namespace {

using namespace std::chrono_literals;

const std::string& negation() {
  static const std::string model = bytesOf(modelOf("g () => (float y) <float x = {2}> { y = Neg(x) }"));
  return model;
}

RunResult divide(WorkerPool& pool, int64_t dividend, int64_t divisor) {
  const auto list = [](int64_t number) { return Tensor::ofIntegers(Sizes{number}); };
  return pool.runEncoded(bytesOf(modelOf("g (int64[1] a, int64[1] b) => (int64[1] y) { y = Div(a, b) }")),
                         {{"a", list(dividend)}, {"b", list(divisor)}});
}

std::string onOneCore(const std::function<std::string()>& work) {
  const auto confined = [&] {
    cpu_set_t one{};
    CPU_SET(::sched_getcpu(), &one);
    ::sched_setaffinity(0, sizeof one, &one);
    return coreCount() == 1 ? work() : "more than one core";
  };
  return std::async(std::launch::async, confined).get();
}

class WorkerTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

  /// A worker that runs `fault` the first time that it is started, and is the real one afterwards.
  Path faultyOnce(const std::string& fault) const {
    const Path script = folder_.path() / "worker";
    writeFile(folder_.path() / "worker.first", "");
    writeFile(script, fmt::format("#!/bin/sh\nrm \"$0.first\" 2>/dev/null && {}\nexec '{}'\n", fault,
                                  siblingProgram("graft-worker").string()));
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    return script;
  }

 private Q_SLOTS:
  void aCrashFailsThatJobOnly() {
    Worker worker(faultyOnce("kill -SEGV $$"), {});
    QCOMPARE(worker.runEncoded(negation(), {}).error, "ONNX Runtime crashed");
    QCOMPARE(worker.runEncoded(negation(), {}).outputs.size(), 1);
  }

  void aWorkerThatTheSystemKillsLackedMemory() {
    Worker worker(faultyOnce("kill -KILL $$"), {});
    QCOMPARE(worker.runEncoded({}, {}).lack, RunResult::Lack::Memory);
  }

  void aTensorTooLargeForTheMemoryIsNamedAsThat() {
#ifdef NDEBUG_SANITIZER
    QSKIP("A sanitizer ends the process where `new` would throw");
#endif
    const RunResult result =
        Worker().runEncoded(bytesOf(modelOf("g (int64[1] n) => (float[] y) { y = ConstantOfShape(n) }")),
                            {{"n", Tensor::ofIntegers(Sizes{int64_t{1} << 56U})}});
    VERIFY_HAS(result.error, "not enough memory");
  }

  void aFeedThatCrashesTheRuntimeCostsOnlyItsRun() {
    const RunnableModel model = runnableOf(modelOf("g (int64[1] a, int64[1] b) => (int64[1] y) { y = Div(a, b) }"));
    const auto feeds = mapped(Sizes{6, INT64_MIN, 9}, [](int64_t dividend) {
      return NamedTensors{{"a", Tensor::ofIntegers(Sizes{dividend})}, {"b", Tensor::ofIntegers(Sizes{-1})}};
    });
    const auto texts = mapped(Worker().run(model, feeds, {}), [](const RunResult& run) {
      return run.error.empty() ? run.outputs.at(0).tensor->text() : run.error;
    });
    QCOMPARE(join(texts), "[-6], ONNX Runtime crashed, [-9]");
  }

  void aReceiverMayUseTheWorker() {
    // Each feed is too large to travel with another.
    constexpr int64_t count = 1 << 18;
    const auto model = [](const char* op) {
      return runnableOf(modelOf(fmt::format("g (float[n] x) => (float[] y) {{ y = {}(x) }}", op)));
    };
    const std::vector feeds(3,
                            NamedTensors{{"x", Tensor::ofNumbers(DataType::Float, {count}, std::vector(count, 4.0))}});
    Worker worker;
    std::string seen;
    const auto receive = [&](size_t, const RunResult& outer) {
      const RunResult inner = worker.run(model("Sqrt"), {feeds.data(), 1}, {}).at(0);
      seen += fmt::format("{} {} ", outer.outputs.at(0).tensor->number(0), inner.outputs.at(0).tensor->number(0));
    };
    worker.runEach(model("Neg"), feeds, receive, {});
    QCOMPARE(seen, "-4 2 -4 2 -4 2 ");
  }

  void weightsAreReadWhereTheyLie() {
    constexpr int count = 5000;
    for (const bool external : {false, true}) {
      const Path path = folder_.path() / "weights.onnx";
      saveModel(withWeight(count, "3", external), path);
      const Model model = loadModel(path);
      const RunnableModel runnable = runnableOf(model);
      QVERIFY(runnable.encoded.size() < count);
      QVERIFY(runnable.weights.at(0).tensor->file());
      const NamedTensors feed{{"x", Tensor::ofNumbers(DataType::Float, {count}, std::vector(count, 1.0))}};
      const auto last = [&] {
        return Worker().run(runnable, {&feed, 1}, {}).at(0).outputs.at(0).tensor->number(count - 1);
      };
      QCOMPARE(last(), -2.0);
      // The open model keeps its own weights when another file takes their name.
      saveModel(withWeight(count, "7", external), path);
      QCOMPARE(last(), -2.0);
    }
  }

  void aHangFailsThatJobOnly() {
    Worker worker(faultyOnce("exec sleep 1000"), {.model = 1s});
    VERIFY_HAS(worker.run({}, std::vector<NamedTensors>(2), {}).at(1).error, "ONNX Runtime gave no answer");
    std::filesystem::remove(folder_.path() / "worker.first");
    QCOMPARE(worker.runEncoded(negation(), {}).outputs.size(), 1);
  }

  void aModelThatNeverEndsIsCancelled() {
    const RunnableModel endless = runnableOf(modelOf(R"(g (bool go, float x) => (float y) {
      y = Loop("", go, x) <body = b (int64 i, bool c, float v) => (bool d, float w) { d = Identity(c)  w = Neg(v) }> })"));
    const NamedTensors feed{{"go", Tensor::ofNumbers(DataType::Bool, {}, std::array{1.0})},
                            {"x", Tensor::ofNumbers(DataType::Float, {}, std::array{1.0})}};
    Worker worker;
    std::stop_source stop;
    auto running = std::async([&] { worker.run(endless, {&feed, 1}, stop.get_token()); });
    QCOMPARE(running.wait_for(300ms), std::future_status::timeout);
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, running.get());
    QCOMPARE(worker.runEncoded(negation(), {}).outputs.size(), 1);
  }

  void aCrashOfTheRuntimeSparesOtherThreads() {
    WorkerPool pool;
    std::vector<RunResult> results(8);
    forEachInParallel(results.size(), [&](size_t i) {
      results[i] = i == 3 ? divide(pool, INT64_MIN, -1) : divide(pool, 840, static_cast<int64_t>(i + 1));
    });
    for (size_t i = 0; i < results.size(); ++i) {
      QCOMPARE(results[i].error, i == 3 ? "ONNX Runtime crashed" : "");
      if (i != 3) QCOMPARE(results[i].outputs.at(0).tensor->number(0) * (i + 1), 840.0);
    }
  }

  void oneCoreFindsWhatAllDo() {
    const auto findings = [] {
      Model model = loadModelOrSample({});
      return findingsJson(findSites(model, builtIn({"ort"}), builtIn({"fold_constants"})));
    };
    QCOMPARE(onOneCore(findings), findings());
  }

  void oneCoreRewritesAsAllDo() {
    // Enough nodes for the turns of rules to be tried in threads. Early and late rules make sites for each other.
    constexpr int blocks = 300;
    std::string body = "v0 = Abs(x)\n";
    for (int i = 0; i < blocks; ++i) {
      body += fmt::format(
          "a{0} = Relu(v{0})  b{0} = Unsqueeze(a{0}, axes)  c{0} = Squeeze(b{0}, axes)  d{0} = Relu(c{0})\n"
          "e{0} = Transpose(d{0})  f{0} = Tanh(e{0})  v{1} = Transpose(f{0})\n",
          i, i + 1);
    }
    const auto rewritten = [&] {
      Model model = modelOf(
          fmt::format("g (float[2, 3] x) => (float[] y) <int64[1] axes = {{0}}> {{ {} y = Abs(v{}) }}", body, blocks));
      const std::vector<std::string> steps = mapped(applyRules(model, builtIn({"default"})).edits,
                                                    [](const Edit& edit) { return edit.rule + " at " + edit.site; });
      return fmt::format("{} nodes\n{}\n{}", model.nodeCount(), join(steps), bytesOf(model));
    };
    const std::string onAll = rewritten();
    QVERIFY(onAll.starts_with(fmt::format("{} nodes", 2 * blocks + 2)));
    QVERIFY(onOneCore(rewritten) == onAll);
  }

  void anUrgentJobInterruptsAnotherWhichStartsAgain() {
    using Kind = ui::EngineThread::Kind;
    std::string order;
    std::promise<void> started;
    std::promise<void> finished;
    ui::EngineThread thread([](uint64_t) {});
    thread.post(Kind::Check, [&](const std::stop_token& stop) {
      order += "check ";
      if (order != "check ") return finished.set_value();
      started.set_value();
      for (;; std::this_thread::yield()) throwIfStopped(stop);
    });
    started.get_future().wait();
    thread.post(Kind::Command, [&](auto&) { order += "command "; });
    finished.get_future().wait();
    QCOMPARE(order, "check command check ");
  }
};

GRAFT_TEST(WorkerTest);

}  // namespace
}  // namespace graft::test

#include "worker_test.moc"
