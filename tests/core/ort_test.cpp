// The ort set on whole blocks and models, and Graft's table of ONNX Runtime's operators.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/eval/runtime.h"
#include "core/io/model_file.h"
#include "core/ops/documentation.h"
#include "core/ops/infer_model.h"
#include "core/ops/runtime_schemas.h"
#include "core/rewrite/driver.h"
#include "core/sites/scan.h"
#include "core/verify/check_model.h"
#include "core/verify/inputs.h"
#include "tests/core/examples.h"

namespace graft::test {
namespace {

/// One attention block, with a random choice at each point where exports differ.
class RandomBlock {
 public:
  explicit RandomBlock(uint64_t seed) : random_(seed) {}

  std::string text() {
    const int size = chance(0.7) ? 8 : 6;
    const int shared = pick({4, 4, 2, 1});
    const bool hasPast = chance(0.5);
    const bool rotates = chance(0.4);
    const auto batch = pick<std::string>({"batch", "batch", "1"});
    const auto length = pick<std::string>({"n", "n", "1"});
    inputs_ = {fmt::format("x: float[{}, {}, 12]", batch, length)};
    line("rows = Gather(Shape(x), 1)");
    if (rotates) {
      inputs_.push_back(fmt::format("angles: float[{}, {}, {}]", chance(0.5) ? batch : "1", length, size / 2));
      line("both = Concat(angles, angles, axis = -1)");
    }
    project("q", 4, size, rotates);
    project("k", shared, size, rotates);
    project("v", shared, size, false);
    for (const char* name : {"k", "v"}) {
      if (hasPast) {
        inputs_.push_back(fmt::format("past_{}: float[{}, {}, past, {}]", name, batch, shared, size));
        line(fmt::format("{0} = Concat(past_{0}, {0}, axis = 2)", name));
        if (chance(0.7)) line(fmt::format("present_{0} = Neg({0})", name));
      }
      if (shared == 4) continue;
      line(fmt::format("{0} = Reshape(Expand(Unsqueeze({0}, [2]), [1, 1, {1}, 1, 1]), [0, 4, -1, {2}])", name,
                       4 / shared, size));
    }
    line(hasPast ? "before = Gather(Shape(past_k), 2)" : "before = 0");
    line(pick<std::string>({"s = MatMul(Mul(q, 0.05), Transpose(k, perm = [0, 1, 3, 2]))",
                            "s = Div(MatMul(q, Transpose(k, perm = [0, 1, 3, 2])), 20)"}));
    mask(batch, hasPast);
    line("w = Softmax(s, axis = -1)");
    if (chance(0.4)) line("w = Where(IsNaN(w), 0, w)");
    line(fmt::format("y = Reshape(Transpose(MatMul(w, v), perm = [0, 2, 1, 3]), [0, 0, {}])", 4 * size));
    return fmt::format("({}) {{\n{}}}", join(inputs_), body_);
  }

 private:
  bool chance(double share) { return random_.uniform() < share; }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[random_.between(0, std::ssize(items) - 1)];
  }
  void line(const std::string& text) { body_ += text + "\n"; }

  void project(const std::string& name, int heads, int size, bool rotates) {
    inputs_.push_back(fmt::format("w{0}: const float[12, {1}], b{0}: const float[{1}]", name, heads * size));
    line(fmt::format("{0} = MatMul(x, w{0})", name));
    if (chance(0.5)) line(fmt::format("{0} = Add(b{0}, {0})", name));
    line(fmt::format("{0} = Transpose(Reshape({0}, [0, 0, {1}, {2}]), perm = [0, 2, 1, 3])", name, heads, size));
    if (!rotates) return;
    line(fmt::format("low, high = Split({0}, [{1}, {1}], axis = -1)", name, size / 2));
    line("turned = Mul(Concat(Neg(high), low, axis = -1), Unsqueeze(Sin(both), [1]))");
    line(fmt::format("{0} = Add(Mul({0}, Unsqueeze(Cos(both), [1])), turned)", name));
  }

  /// Padding is a random flag for each key, so some queries see no key at all.
  void mask(const std::string& batch, bool hasPast) {
    const bool isCausal = chance(0.7);
    const bool isPadded = chance(0.5);
    if (!isCausal && !isPadded) return;
    line(hasPast ? "at = Add(Range(0, rows, 1), before)\ncolumns = Range(0, Add(rows, before), 1)"
                 : "at = Range(0, rows, 1)\ncolumns = at");
    if (isCausal) line("shown = LessOrEqual(Unsqueeze(columns, [0, 1, 2]), Unsqueeze(at, [0, 1, 3]))");
    if (isPadded) {
      inputs_.push_back(fmt::format("flags: bool[{}, 1, 1, 32]", batch));
      line("real = Gather(flags, columns, axis = 3)");
      line(isCausal ? "shown = And(shown, real)" : "shown = real");
    }
    line(fmt::format(fmt::runtime(chance(0.7) ? "s = Add(s, Where(shown, 0.0, {}))" : "s = Where(shown, s, {})"),
                     pick({"-inf", "-3.4e38", "-1e9"})));
  }

  Random random_;
  std::vector<std::string> inputs_;
  std::string body_;
};

std::string block(const std::string& weights) {
  return "(q: float[b, 2, n, 4], k: float[b, 2, n, 4], v: float[b, 2, n, 4], mask: float[b, 1, n, n]) {\n"
         "s = Mul(MatMul(q, Transpose(k, perm = [0, 1, 3, 2])), 0.5)\n" +
         weights + "\ny = MatMul(w, v) }";
}

class OrtTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void randomBlocksAreFusedAndRight() {
    const Rules rules = builtIn({"ort"});
    const Rules fusions = builtIn({"ort_transformer"});
    std::map<std::string, size_t> applied;
    for (uint64_t seed = 1; seed <= 150; ++seed) {
      const std::string text = RandomBlock(seed).text();
      Workspace workspace(exampleModel(text, std::array{14, 18}[seed % 2]));
      workspace.applyRules(rules);
      const Verification verdict = verified(workspace, seed % 10 == 0);
      const std::string context = fmt::format("seed {}: {}\n{}", seed, verdict.summary(), text);
      QVERIFY2(verdict.result == Verification::Result::Same, context.c_str());
      QVERIFY2(countLike(workspace.model(), "Attention") == 1 && countLike(workspace.model(), "Softmax") == 0,
               context.c_str());
      applied.merge(workspace.applied());
      QVERIFY2(!workspace.applyRules(fusions), context.c_str());
    }
    for (const char* part : {"grouped", "shared", "cache", "causal", "packed", "bias", "guard", "heads"})
      QVERIFY2(applied.contains(std::string("ort_attention_") + part), part);
  }

  void aBrokenBlockIsExplained_data() {
    QTest::addColumn<std::string>("weights");
    QTest::addColumn<std::string>("message");
    const auto row = [](const char* name, const std::string& weights, const std::string& message) {
      QTest::newRow(name) << weights << message;
    };
    row("axis", "w = Softmax(Add(s, mask), axis = 2)", "Softmax's axis is 2");
    row("operator", "w = LogSoftmax(Add(s, mask))", "LogSoftmax stands where the rule needs Softmax");
    row("mask", "w = Softmax(Sub(s, mask))", "Sub stands where the rule needs Add");
    row("capped", "w = Softmax(Tanh(Add(s, mask)))", "a Tanh is in the way");
    row("read", "w = Softmax(Add(s, mask))\nother = Neg(w)", "also read by a Neg");
  }
  void aBrokenBlockIsExplained() {
    QFETCH(const std::string, weights);
    QFETCH(const std::string, message);
    // The other rules of the set must leave it recognisable.
    Workspace workspace(exampleModel(block(weights)));
    workspace.applyRules(builtIn({"ort"}));
    const Scan found = scan(workspace.model(), *builtIn({"ort_attention"})[0]);
    QCOMPARE(found.nearMisses.size(), 1U);
    QCOMPARE(found.nearMisses[0].differences.size(), 1U);
    VERIFY_HAS(found.nearMisses[0].differences[0].message, message);
  }

  // No CPU kernel runs GroupNorm, so it is written out again by its definition.
  void groupNormIsRight() {
    const RuleText definition = RuleText::probe(R"(
      match { y = com.microsoft.GroupNorm(x, gamma, beta, groups = g, epsilon = e, activation = gates) }
      rewrite {
        first = GroupNormalization(Transpose(x, perm = [0, 3, 1, 2]), gamma, beta, num_groups = g, epsilon = e)
        y = Transpose(Mul(first, Sigmoid(first)) if gates else first, perm = [0, 2, 3, 1])
      })");
    Workspace workspace(exampleModel(R"((x: float[2, 6, 4, 3], g: const float[3], s: const float[6, 1, 1]) {
      normal = Add(Mul(Reshape(InstanceNormalization(Reshape(x, [0, 3, -1]), g, Abs(g)), [2, 6, 4, 3]), s), Abs(s))
      y = Mul(normal, Sigmoid(normal)) })",
                                     21));
    workspace.applyRules(builtIn({"ort"}));
    QCOMPARE(countLike(workspace.model(), "GroupNorm"), 0U);
    workspace.applyRules(builtIn({"ort_gpu"}));
    QCOMPARE(operatorsOf(workspace.model()), "Transpose GroupNorm Transpose");
    workspace.applyRules(definition.rules());
    // No site of that rule can be run, so all rests on the whole model.
    VERIFY_HAS(verified(workspace, false).reason, "the outputs agree");
  }

  void convsInPiecesAreRight() {
    const Rules rules = builtIn({"ort"});
    Random random(1);
    int inPieces = 0;
    for (int round = 0; round < 30; ++round) {
      const auto upTo = [&](int64_t most) { return random.between(1, most); };
      const Sizes kernel{upTo(7), upTo(12)};
      const Sizes strides{upTo(2), upTo(3)};
      const Sizes pads{upTo(kernel[0]) - 1, upTo(kernel[1]) - 1, upTo(kernel[0]) - 1, upTo(kernel[1]) - 1};
      const auto list = [](const Sizes& sizes) {
        return join(mapped(sizes, [](int64_t n) { return std::to_string(n); }));
      };
      const std::string text = fmt::format(
          "(x: float[1, 20, 40, 60], w: const float[{0}, 20, {1}], b: const float[{0}]) {{\n"
          "y = Relu(Conv(x, w, b, strides = [{2}], pads = [{3}])) }}",
          upTo(4), list(kernel), list(strides), list(pads));
      Workspace workspace(exampleModel(text));
      workspace.applyRules(rules);
      QVERIFY2(verified(workspace, false).result == Verification::Result::Same, text.c_str());
      inPieces += workspace.applied().contains("conv_in_pieces") ? 1 : 0;
    }
    QVERIFY(inPieces > 15);
  }

  void convsInPiecesKeepInfinities() {
    // The 7 taps are cut into pieces that overlap.
    Workspace workspace(exampleModel(R"((x: float[1, 128, 24, 24]) {
      y = Conv(x, Expand(0.5, [3, 128, 7, 1])) })"));
    std::vector<double> pixels(size_t{128} * 24 * 24, 1);
    pixels[(12 * 24) + 12] = INFINITY;
    const NamedTensors feed{{"x", Tensor::ofNumbers(DataType::Float, {1, 128, 24, 24}, pixels)}};
    workspace.applyRules(builtIn({"ort"}));
    QVERIFY(workspace.applied().contains("conv_in_pieces"));
    const std::vector<double> y =
        LocalRuntime::runEncoded(bytesOf(workspace.model()), feed).outputs.at(0).tensor->numbers();
    QCOMPARE(std::ranges::count(y, INFINITY), 3 * 7);
    QCOMPARE(std::ranges::count_if(y, [](double number) { return std::abs(number - 448) < 1e-2; }),
             3 * ((18 * 24) - 7));
  }

  // As in a streaming model, each layer reads its part of one cache and writes it back.
  void writesToACacheAreOneConcat() {
    const std::string text = R"((cache: float[1, 6]) {
      first = ScatterND(cache, [[[0, 0]]], Neg(Slice(cache, [0], [1], [1])))
      second = ScatterND(first, [[[0, 1], [0, 2]]], Tanh(Slice(first, [1], [3], [1])))
      y = ScatterND(second, [[[0, 3], [0, 4], [0, 5]]], Abs(Slice(second, [3], [6], [1]))) })";
    Workspace workspace(exampleModel(text));
    workspace.applyRules(builtIn({"ort_gpu"}));
    QCOMPARE(countLike(workspace.model(), "ScatterND"), 3U);
    workspace.applyRules(builtIn({"ort"}));
    QCOMPARE(countLike(workspace.model(), "ScatterND"), 0U);
    QCOMPARE(countLike(workspace.model(), "Concat"), 1U);
    QCOMPARE(verified(workspace).result, Verification::Result::Same);
  }

  void exportsAreFused_data() {
    QTest::addColumn<std::string>("counts");
    const auto row = [](const char* model, const std::string& counts) { QTest::newRow(model) << counts; };
    if (!usesRealModels()) {
      row("bert", "2 0 5 2");
      row("gpt", "2 0 5 2");
      row("llama", "2 4 4 2");
      row("llama_fp16", "2 4 4 2");
      return;
    }
    row("bert_opset14", "2 0 4 2");
    row("bert_dynamo_external", "2 0 4 2");
    row("gpt2_opset14", "2 0 5 2");
    row("llama_gqa_kv_torchscript", "2 4 4 2");
    row("llama_gqa_kv_dynamo", "2 4 4 2");
    row("llama_gqa_kv_fp16", "2 4 4 2");
    row("vit_dynamo", "2 0 5 2");
    row("vit_functions", "1 0 1 1");
    row("whisper_encoder_dynamo", "2 0 5 4");
  }
  void exportsAreFused() {
    QFETCH(const std::string, counts);
    Workspace workspace(loadModel(exportNamed(QTest::currentDataTag())));
    workspace.applyRules(builtIn({"ort"}));
    const auto count = [&](const char* part) { return std::to_string(countLike(workspace.model(), part)); };
    QCOMPARE(join(mapped(std::array{"Attention", "Rotary", "Skip", "Gelu"}, count), " "), counts);
    QCOMPARE(count("Softmax"), "0");
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == Verification::Result::Same, verdict.summary().c_str());
    for (const char* rule : {"ort_attention", "layer_norm", "ort_rotary"})
      QVERIFY2(scan(workspace.model(), *builtIn({rule})[0]).nearMisses.empty(), rule);
  }

  void llamaExportsAreRightWithAnyBatchPastAndPadding() {
    LocalRuntime runtime;
    for (const Path& path :
         exportsOf({"llama", "llama_fp16"}, {"llama_gqa_kv_torchscript", "llama_gqa_kv_dynamo", "llama_gqa_kv_fp16"})) {
      const std::string name = path.stem();
      const Model original = loadModel(path);
      Model fused = loadModel(path);
      applyRules(fused, builtIn({"ort"}));
      for (int choice = 0; choice < 16; ++choice) {
        const auto either = [&](int bit, int64_t a, int64_t b) { return (choice >> bit) % 2 == 0 ? a : b; };
        const int64_t batch = either(0, 1, 2);
        const int64_t past = either(1, 0, 6);
        const int64_t length = either(2, 1, 4);
        Sizes mask(batch * (past + length), 1);
        std::fill_n(mask.begin(), std::min(either(3, 0, 2), past + length), 0);
        const CheckSettings settings{
            .dims = {{"batch", batch}, {"past", past}, {"sequence", length}},
            .inputs = {{"attention_mask", Tensor::ofIntegers(DataType::Int64, {batch, past + length}, mask)}}};
        const Verification verdict = checkModels(original, fused, {runtime, settings});
        QVERIFY2(verdict.result == Verification::Result::Same,
                 fmt::format("{}, case {}: {}", name, choice, verdict.summary()).c_str());
      }
    }
  }

  // The rewritten values keep what was known of them, so only a fresh reading shows what the table infers.
  void fusedOperatorsKeepTheirShapes() {
    size_t compared = 0;
    for (const Rule* rule : builtIn({"ort_gpu"})) {
      for (const Example& example : rule->name.starts_with("ort_") ? rule->examples : std::vector<Example>()) {
        if (!example.shouldMatch) continue;
        Model model = buildExample(example, 23, true);
        const auto types = [&] {
          return join(mapped(model[Model::mainGraph].outputs,
                             [&](const Declaration& output) { return typeText(model[output.value].facts.type); }));
        };
        const std::string before = types();
        QVERIFY2(!applyRules(model, {rule}).edits.empty(), rule->name.c_str());
        for (const NodeId id : model.nodes()) {
          for (const ValueId output : model[id].outputs) {
            if (output && !model[output].constant) model.mutate(output).facts = {};
          }
        }
        inferModel(model);
        QCOMPARE(rule->name + ": " + types(), rule->name + ": " + before);
        ++compared;
      }
    }
    QVERIFY(compared > 40);
  }

  void otherOperatorsHaveShapes_data() {
    QTest::addColumn<std::string>("call");
    QTest::addColumn<std::string>("type");
    const auto row = [](const std::string& call, const std::string& type) {
      QTest::newRow(call.c_str()) << call << type;
    };
    row("QLinearAdd(q, s, z, m, s, z, s, z)", "uint8 n×4×6");
    row("QLinearGlobalAveragePool(q, s, z, s, z, channels_last = 1)", "uint8 n×1×6");
    row("QGemm(m, s, z, m, s, z, transB = 1)", "float 4×4");
    row("QGemm(m, s, z, m, s, z, none, s, z, transA = 1)", "uint8 6×6");
    row("MatMulIntegerToFloat(q, Transpose(m), s, s)", "float n×4×4");
    row("DynamicQuantizeMatMul(x, m, s)", "float n×3×6");
    row("MatMulNBits(x, q, s, K = 4, N = 9, block_size = 16)", "float n×3×9");
    row("EmbedLayerNormalization(ids, none, table, table, none, s, s)", "float n×3×5");
  }
  void otherOperatorsHaveShapes() {
    QFETCH(const std::string, call);
    QFETCH(const std::string, type);
    const Model model = exampleModel(
        "(q: uint8[n, 4, 6], m: uint8[4, 6], s: float[], z: uint8[], x: float[n, 3, 4], ids: int32[n, 3],"
        " table: float[9, 5]) { y = com.microsoft." +
        call + " }");
    QCOMPARE(typeText(valueNamed(model, "y").facts.type), type);
  }

  void rulesAreCheckedAgainstTheTable() {
    const auto complaints = [](const std::string& pattern) {
      Library library;
      library.addText("r.graft", "rule r { match { y = " + pattern + " } }");
      return library.diagnostics().render();
    };
    VERIFY_HAS(complaints("com.microsoft.FusedMatMul(a, b, alfa = 2)"), "has no attribute or input `alfa`");
    VERIFY_HAS(complaints("com.microsoft.FastGleu(a)"), "warning: Graft does not know `com.microsoft.FastGleu`");
    QCOMPARE(complaints("com.microsoft.Inverse(a, b, k = 2)"), "");
  }

  void operatorsAreDocumented() {
    for (const Schema& schema : runtimeSchemas()) {
      const OperatorDoc doc = documentationOf(schema.op, 1).value_or(OperatorDoc());
      QVERIFY2(!doc.text.empty(), schema.op.name().c_str());
      for (const auto* items : {&doc.inputs, &doc.outputs, &doc.attributes}) {
        for (const OperatorDoc::Item& item : *items)
          QVERIFY2(!item.text.empty() && !item.type.empty(), item.name.c_str());
      }
    }
    const OperatorDoc softmax = documentationOf(Op("Softmax"), 12).value_or(OperatorDoc());
    QCOMPARE(softmax.sinceVersion, 11);
    QCOMPARE(softmax.attributes.at(0).defaultValue, "1");
    QVERIFY(softmax.text.starts_with("The operator computes"));
    QVERIFY(!documentationOf(Op("Gelu"), 18));
  }
};

GRAFT_TEST(OrtTest);

}  // namespace
}  // namespace graft::test

#include "ort_test.moc"
