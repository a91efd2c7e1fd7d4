// Values, first differences, profiles and tuning. Nothing here depends on how long anything took.
#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/inspect/tensor_image.h"
#include "core/io/arrays.h"
#include "core/io/model_file.h"
#include "core/project/project.h"
#include "core/run/arithmetic.h"
#include "core/run/first_difference.h"
#include "core/run/kernel_times.h"
#include "core/verify/check_model.h"
#include "core/verify/inputs.h"
#include "tests/core/examples.h"

namespace graft::test {
namespace {

using Speed = Latency::Result;

Checker checkerWith(const std::vector<double>& x = {}) {
  Checker checker{defaultRuntime()};
  if (!x.empty()) checker.settings.inputs["x"] = Tensor::ofNumbers(DataType::Float, {std::ssize(x)}, x);
  return checker;
}

/// "value value_after", or "none".
std::string partingOf(const Model& before, const Model& after) {
  const auto found = compareValues(before, after, checkModels(before, after, checkerWith()), checkerWith()).first;
  return found ? found->value + " " + found->valueAfter : "none";
}

/// A chain of squashing and scaling, whose values are named `stem` and a number.
Model chainOf(const std::string& stem, int length, int faulty) {
  std::string body =
      fmt::format("{}0 = Neg(x) good = Constant<value_float = 1.25>() bad = Constant<value_float = 1.5>()", stem);
  for (int i = 1; i <= length; ++i) {
    body += i % 2 == 0 ? fmt::format(" {0}{1} = Tanh({0}{2})", stem, i, i - 1)
                       : fmt::format(" {0}{1} = Mul({0}{2}, {3})", stem, i, i - 1, i == faulty ? "bad" : "good");
  }
  return modelOf(fmt::format("g (float[16] x) => (float[16] y) {{ {} y = Sin({}{}) }}", body, stem, length));
}

NodeProfile rowOf(const Profile& profile, std::string_view name) {
  const NodeProfile* row = findNamed(profile.nodes, name);
  if (!row) fail("the profile has no {}", name);
  return *row;
}

/// A model takes a second, and one more for each node with one of these operators.
Timer timerCharging(const std::vector<std::string>& operators) {
  return [operators](const Model& first, const Model& second, Speed) {
    const auto secondsOf = [&](const Model& model) {
      size_t count = 1;
      for (const std::string& op : operators) count += countOf(model, op);
      return Samples{{static_cast<double>(count)}};
    };
    return Latency::of(secondsOf(first), secondsOf(second), {});
  };
}

class RunningTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

 private Q_SLOTS:
  void aTensorIsTheSamePictureInEitherLayout() {
    constexpr int side = 8;
    std::vector<double> planar(3 * side * side);
    std::vector<double> interleaved(planar.size());
    for (size_t i = 0; i < planar.size(); ++i)
      planar[i] = interleaved[i % (side * side) * 3 + i / (side * side)] = i == 1 ? NAN : static_cast<double>(i);
    const TensorImage image = imageOf(*Tensor::ofNumbers(DataType::Float, {1, 3, side, side}, planar), 0);
    QCOMPARE(imageOf(*Tensor::ofNumbers(DataType::Float, {1, side, side, 3}, interleaved), 0).pixels, image.pixels);
    QCOMPARE(std::vector(image.pixels.begin(), image.pixels.begin() + 6),
             (std::vector<uint8_t>{0, 85, 171, 255, 0, 255}));
    QCOMPARE(imageCount(*Tensor::ofNumbers(DataType::Float, {3, 1, side, side}, planar)), 3);
    QCOMPARE(imageCount(*Tensor::ofNumbers(DataType::Float, {side * side, 3}, planar)), 0);
  }

  void theFirstInfinityAndTheFirstNanAreFound() {
    const Model model = modelOf("g (float[3] x) => (int64[1] y) { a = Abs(x) b = Log(a) c = Sin(b) y = ArgMax(c) }");
    const ModelRun run = runModel(model, {}, checkerWith({1, 0, -2}));
    QCOMPARE(run.values.at(0).name, "y");
    QCOMPARE(run.firstNotFinite->summary(), "the Log `b` makes 1 infinity among 3 elements");
    QCOMPARE(run.firstNan->node, "c");
    QVERIFY(!runModel(model, {"a"}, checkerWith({1, 0, -2})).firstNotFinite);
    QCOMPARE(runModel(model, {}, checkerWith({1, NAN, 2})).firstNan->summary(),
             "the input `x` has 1 NaN among 3 elements");
  }

  void valuesComeInTheOrderAsked() {
    const Model model = modelOf(R"(g (float[2] x) => (float[2] y) <float[2] w = {3, 4}> {
      s = SequenceConstruct(x, w) a = Add(x, w) y = Neg(a) })");
    const ModelRun run = runModel(model, {"y", "s", "w", "x", "y"}, checkerWith({1, 2}));
    const auto textOf = [](const ComputedValue& value) { return value.name + "=" + value.tensor->text(); };
    QCOMPARE(join(mapped(run.values, textOf), " "), "y=[-4, -6] s[0]=[1, 2] s[1]=[3, 4] w=[3, 4] x=[1, 2]");
    VERIFY_HAS(errorOf([&] { runModel(model, {"nothing"}, checkerWith()); }), "the model has no value `nothing`");
  }

  void aTensorMayBeNamedLikeThePartOfASequence() {
    const Model model = modelOf(R"(g (float[2] x) => (float[2] y) {
      s = SequenceConstruct(x, x) "s[0]" = Neg(x) y = Abs("s[0]") })");
    const auto textOf = [](const ComputedValue& value) { return value.name + "=" + value.tensor->text(); };
    QCOMPARE(join(mapped(runModel(model, {"s", "y", "s[0]"}, checkerWith({1, 2})).values, textOf), " "),
             "s[0]=[1, 2] s[1]=[1, 2] y=[1, 2] s[0]=[-1, -2]");
  }

  void aLargeRunInPiecesGivesTheSameValues() {
    const Model model = modelOf(R"(g (float[4000000] x) => (float[4000000] y) {
      a = Abs(x) b = Neg(a) c = Add(a, b) d = Exp(c) e = Add(d, a) y = Sub(e, a) })");
    Checker checker = checkerWith(std::vector<double>(4'000'000, -2));
    std::string activity;
    checker.progress = [&](const std::string& text) { activity = text; };
    const ModelRun run = runModel(model, {"b", "y"}, checker);
    VERIFY_HAS(activity, "piece 2 of 2");
    QCOMPARE(run.values.at(0).statistics->highest, -2.0);
    QCOMPARE(run.values.at(1).statistics->mean, 1.0);
  }

  void aFailingNodeIsNamedAndWhatPrecedesItRuns() {
    const Model model = modelOf(R"(g (float[2] x) => (float[2] y) {
      a = Abs(x) at = Cast<to = 7>(a) b = Gather(a, at) c = Neg(b) y = Neg(c) })");
    VERIFY_HAS(errorOf([&] { runModel(model, {}, checkerWith({7, 8})); }), "the Gather `b` fails: ");
    QCOMPARE(runModel(model, {"at"}, checkerWith({7, 8})).values.at(0).tensor->text(), "[7, 8]");
  }

  void filesStayInTheirFolderAndSpareTheInputs() {
    const TensorPtr number = Tensor::ofNumbers(DataType::BFloat16, {1}, std::vector{1.5});
    ModelRun run;
    for (const char* name : {"../a", ".._a", "..", "/b/c"}) run.values.push_back({name, number, WeightStatistics()});
    const Path folder = folder_.path() / "values";
    saveValues(run, folder, {});
    QCOMPARE(filesIn(folder), "...npy .._a.npy .._a_.npy _b_c.npy");
    QCOMPARE(loadArrays(folder / run.values[3].file).at(0).tensor->number(0), 1.5);
    VERIFY_HAS(errorOf([&] { saveValues(run, folder, {{folder / "_b_c.npy", FileKind::InputData}}); }),
               "would change the input data");
  }

  void aFaultIsFoundWhateverTheNames() {
    for (const int faulty : {1, 7, 11})
      QCOMPARE(partingOf(chainOf("a", 12, 0), chainOf("b", 12, faulty)), fmt::format("a{0} b{0}", faulty));
    QCOMPARE(partingOf(chainOf("a", 12, 0), chainOf("b", 12, 0)), "none");
    QCOMPARE(partingOf(modelOf("g (float[8] x) => (float[8] y) { a = Abs(x) b = Elu(x) y = Add(a, b) }"),
                       modelOf("g (float[8] u) => (float[8] v) { p = Elu<alpha = 2.0>(u) q = Abs(u) v = Add(p, q) }")),
             "b p");
  }

  void aSecondModelOfFixedSizeGetsInputsThatFit() {
    QCOMPARE(partingOf(modelOf("g (float[n] x) => (float[n] y) { a = Elu(x) y = Neg(a) }"),
                       modelOf("g (float[37] x) => (float[37] y) { b = Elu<alpha = 2.0>(x) y = Neg(b) }")),
             "a b");
  }

  void aDriftIsFoundThoughABatchOfOneDoesNotShowIt() {
    const Model before = modelOf("g (float[n, 8] x) => (float[n, 8] y) { a = Softmax<axis = 0>(x) y = Neg(a) }");
    const Model after = modelOf("g (float[n, 8] x) => (float[n, 8] y) { a = Hardmax<axis = 0>(x) y = Neg(a) }");
    QVERIFY(!compareValues(before, after, {}, checkerWith()).first);
    QCOMPARE(compareValues(before, after, {.result = Verification::Result::Drift}, checkerWith()).first.value().value,
             "a");
  }

  void aSecondModelThatFailsDoesNotAgree() {
    const auto modelWith = [](const char* index) {
      return modelOf(
          fmt::format("g (float[8] x) => (float[1] y) <int64[1] i = {{{}}}> {{ a = Abs(x) y = Gather(a, i) }}", index));
    };
    VERIFY_HAS(errorOf([&] { compareValues(modelWith("1"), modelWith("9"), {}, checkerWith()); }),
               "the second model fails");
  }

  void aDifferenceThatHealsIsNotTheFirst() {
    const auto modelWith = [](const char* up, const char* down, const char* alpha) {
      return modelOf(fmt::format(R"(g (float[8] x) => (float[8] y) <float up = {{{}}}, float down = {{{}}}> {{
        a = Mul(x, up) b = Relu(a) c = Mul(b, down) d = Cos(c) e = Neg(d) f = Elu<alpha = {}>(e) y = Tanh(f) }})",
                                 up, down, alpha));
    };
    QCOMPARE(partingOf(modelWith("2", "0.5", "1.0"), modelWith("4", "0.25", "2.0")), "f f");
  }

  void fusedKernelsLeadBackToTheirNodes() {
    const Model model =
        exampleModel(R"((x: float[n, 16, 8, 8], w: const float[16, 16, 3, 3], v: const float[16, 16, 1, 1]) {
      left = Conv(x, w, pads = [1, 1, 1, 1])
      rectified = Relu(left)
      right = Conv(rectified, Mul(v, 2))
      y = Softmax(Relu(right)) })");
    Checker checker = checkerWith();
    checker.settings.dims["n"] = 3;
    const Profiles profiles = profileModels({&model}, checker);
    const Profile& profile = profiles.models.at(0);
    QVERIFY(profiles.setup.runtime.starts_with("1.") && !profiles.setup.guessedSizes);
    QCOMPARE(rowOf(profile, "rectified").fusedInto, "left");
    QCOMPARE(rowOf(profile, "rectified").share, 0.0);
    QCOMPARE(rowOf(profile, "left").flops, 2.0 * 3 * 16 * 64 * 16 * 9);
    QCOMPARE(rowOf(profile, "left").outputBytes, 3U * 16 * 64 * 4);
    QVERIFY(!rowOf(profile, "right").kernels.empty());
    double sum = 0;
    for (const NodeProfile& node : profile.nodes) sum += node.share;
    QCOMPARE(sum, 1.0);
  }

  void anIntegerProductIsTheMainNodeOfItsKernel() {
    const Model model = exampleModel(R"((x: float[4, 16], w: const uint8[16, 16]) {
      whole, step, zero = DynamicQuantizeLinear(x)
      product = MatMulInteger(whole, w, zero, Cast(128, to = uint8))
      y = Mul(Cast(product, to = float), Mul(step, 0.01)) })");
    QCOMPARE(rowOf(profileModels({&model}, checkerWith()).models.at(0), "y").fusedInto, "product");
  }

  void aRepeatedNodeIsPartOfNoKernel() {
    const Model model = modelOf(R"(g (float[8, 8] x) => (float[8, 8] y, float[8, 8] z) {
      a = MatMul(x, x) s = Sigmoid(a) y = Mul(a, s) b = MatMul(x, x) t = Sigmoid(b) z = Mul(b, t) })");
    const Profile profile = profileModels({&model}, checkerWith()).models.at(0);
    QCOMPARE(rowOf(profile, "a").fusedInto + rowOf(profile, "b").fusedInto, "");
    QCOMPARE(rowOf(profile, "a").kernels.size() + rowOf(profile, "b").kernels.size(), 1U);
  }

  void timingGoesOnAfterAFeedThatCrashes() {
    const Model model = modelOf(R"(g (int32[8] x) => (int32[8] y) <int32 four = {4}> {
      most = ReduceMax(x) small = Less(most, four) divisor = Cast<to = 6>(small) y = Div(x, divisor) })");
    QVERIFY(!rowOf(profileModels({&model}, checkerWith()).models.at(0), "y").kernels.empty());
  }

  void aBodyCountsForEachTurn() {
    const Model model = modelOf(R"(g (float[8, 8] x) => (float[8, 8] y) <int64 n = {5}, bool go = {1}> {
      y = Loop(n, go, x) <body = b (int64 i, bool c, float[8, 8] s) => (bool d, float[8, 8] t) {
        d = Identity(c) p = MatMul(x, x) t = Add(s, p) }> })");
    const NodeProfile product = rowOf(profileModels({&model}, checkerWith()).models.at(0), "p");
    QCOMPARE(product.scope, "y/body");
    QCOMPARE(product.flops, 5.0 * 2 * 8 * 8 * 8);
  }

  void aKernelsTimeLeavesOutItsBodiesAndTheFirstRun() {
    std::vector<std::string> events;
    const auto add = [&](const std::string& name, const char* op, int start, int length) {
      events.push_back(fmt::format(R"({{"name": "{}", "ts": {}, "dur": {}, "args": {{"op_name": "{}"}}}})", name, start,
                                   length, op));
    };
    for (const auto& [start, scale] : {std::pair(0, 50), {10'000, 1}}) {
      add("before_kernel_time", "Neg", start, 7 * scale);
      add("inner_kernel_time", "Add", start + 11 * scale, 20 * scale);
      add("inner_kernel_time", "Add", start + 40 * scale, 30 * scale);
      add("loop_kernel_time", "Loop", start + 10 * scale, 65 * scale);
      add("model_run", "", start, 80 * scale);
    }
    writeFile(folder_.path() / "profile.json", "[" + join(events) + "]");
    const auto textOf = [](const KernelTime& kernel) {
      return fmt::format("{} {:.0f} {} {}", kernel.name, kernel.seconds * 1e6, kernel.calls, kernel.outer.value_or(9));
    };
    QCOMPARE(join(mapped(readKernelTimes(folder_.path() / "profile.json"), textOf)),
             "before 7 1 9, inner 50 2 2, loop 7 1 9");
  }

  void theProfilersOwnTimeIsTakenOut() {
    std::vector<KernelTime> kernels{{.seconds = 12e-6, .calls = 1}, {.seconds = 12e-6, .calls = 4}};
    discountProfiler(kernels, 14e-6);
    QCOMPARE(kernels[0].seconds * 1e6, 10.0);
    QCOMPARE(kernels[1].seconds * 1e6, 4.0);
  }

  void arithmeticIsCounted() {
    const auto flops = [](const std::string& inputs, const std::string& node) {
      const Model model = modelOf("g (" + inputs + ") => (float[] y) { y = " + node + " }");
      return flopsOf(model, model.nodes().back(), RunSizes(model, {})).value_or(-1);
    };
    QCOMPARE(flops("float[5, 2, 3] a, float[3, 4] b", "MatMul(a, b)"), 240.0);
    QCOMPARE(flops("float[3, 2] a, float[4, 3] b", "Gemm<transA = 1, transB = 1>(a, b)"), 48.0);
    QCOMPARE(flops("float[1, 4, 5] a, float[6, 2, 3] b", "Conv<group = 2>(a, b)"), 216.0);
    QCOMPARE(flops("float[1, 4, 5] a, float[4, 2, 3] b", "ConvTranspose(a, b)"), 240.0);
    QCOMPARE(flops("float[2, 3] a, float[4, 3] b", R"(Einsum<equation = "ij,kj->ik">(a, b))"), 48.0);
    QCOMPARE(flops("float[2, 3] a", "Transpose(a)"), 0.0);
    QCOMPARE(flops("float[n, 3] a", "Relu(a)"), -1.0);
  }

  void noiseIsNoDifference() {
    Random random(1);
    const auto samples = [&](double seconds, double spread) {
      Samples all(3, std::vector<double>(40));
      for (std::vector<double>& load : all)
        std::ranges::generate(load, [&] { return seconds * std::exp(spread * random.normal()); });
      return all;
    };
    int alarms = 0;
    for (int i = 0; i < 200; ++i)
      alarms += Latency::of(samples(1, 0.3), samples(1, 0.3), {}).result() != Speed::NoDifference ? 1 : 0;
    QVERIFY(alarms <= 10);
    QVERIFY(Latency::of(samples(1, 0), samples(1.02, 0), {}).result() == Speed::NoDifference);
    QVERIFY(Latency::of(samples(1, 0.05), samples(1.2, 0.05), {}).result() == Speed::Slower);
    QCOMPARE(Latency::of(samples(2e-3, 0), samples(1e-3, 0), {"1.24.2"}).summary(),
             "2.00 ms → 1.00 ms, 2.00 times as fast (ONNX Runtime 1.24.2, 1 thread)");
    // One load that is slow throughout is no evidence either.
    QVERIFY(Latency::of({{1, 1, 1}, {1, 1, 1}}, {{1.3, 1.3, 1.3}, {0.99, 0.99, 0.99}}, {}).result() ==
            Speed::NoDifference);
  }

  void tuningLeavesOutWhatCostsTime() {
    const RuleText text(R"(
      rule first { match { y = Relu(x) } rewrite { y = Max(x, 0) } }
      rule second { match { y = Relu(x) } rewrite { y = Clip(x, 0) } }
      rule good { match { y = Neg(Neg(x)) } rewrite { y = x } })");
    const Model model = exampleModel("(x: float[4]) { y = Relu(Neg(Neg(x))) }");
    const auto keptWith = [&](const std::vector<std::string>& slow) {
      return join(mapped(tune(model, text.rules(), timerCharging(slow), checkerWith()).kept, &Rule::name));
    };
    QCOMPARE(keptWith({"Neg"}), "first, second, good");
    QCOMPARE(keptWith({"Max"}), "second, good");
    // Leaving out either of the two gains nothing.
    QCOMPARE(keptWith({"Max", "Clip"}), "good");
  }

  void aProjectProfilesAppliesAndReadsTheChange() {
    Project project({});
    const auto library = std::make_shared<Library>();
    project.setRules({library, library->choose({})});
    const size_t before = project.profile().models.at(0).nodes.size();
    QCOMPARE(before, project.model().nodeCount());
    QVERIFY(project.apply(project.rules()));
    const Profiles both = project.compare({Version(), Version{1}}).profile();
    QCOMPARE(both.models.at(0).nodes.size(), before);
    QCOMPARE(both.models.at(1).nodes.size(), project.model().nodeCount());
    QCOMPARE(project.history().position(), 1U);

    const Path path = folder_.path() / "report.md";
    project.writeRewriteReport(
        {}, {}, {.destination = reportDestination(path), .measured = {FileSizes{2000, 1000}, both.latency}});
    VERIFY_HAS(readFile(path), "ONNX Runtime " + both.setup.runtime);
    VERIFY_HAS(readFile(path), byteSize(2000) + " → " + byteSize(1000));
  }

  void timingCanBeCancelled() {
    const Model model = modelOf("g (float[8] x) => (float[8] y) { y = Neg(x) }");
    std::stop_source source;
    const Checker checker{defaultRuntime(), {}, source.get_token(), [&](const std::string& activity) {
                            if (activity.starts_with("Timing")) source.request_stop();
                          }};
    QVERIFY_THROWS_EXCEPTION(Cancelled, profileModels({&model}, checker));
  }

  void aSlowOpsetIsNeverAdvisedAndIsWarnedOf() {
    const auto modelWith = [](const std::string& first) {
      return exampleModel("(x: float[1, 4, 8], w: const float[4, 4, 1], g: const float[8]) {\n h = " + first +
                          "\n y = Mul(Div(h, Sqrt(Add(ReduceMean(Pow(h, 2), [-1]), 1e-5))), g) }");
    };
    for (const bool convolves : {false, true}) {
      Workspace workspace(modelWith(convolves ? "Conv(x, w)" : "Neg(x)"));
      const Findings findings = findSites(workspace.borrowModel(), builtIn({"rms_norm"}), {}).at(0);
      QCOMPARE(findings.nearMisses.size(), 1U);
      QCOMPARE(findings.advice.empty(), convolves);
      workspace.convertOpset(21);
      QVERIFY(workspace.warnings().empty());
      workspace.convertOpset(23);
      QCOMPARE(join(workspace.warnings()).starts_with("from opset 22 on"), convolves);
    }
  }
};

GRAFT_TEST(RunningTest);

}  // namespace
}  // namespace graft::test

#include "running_test.moc"
