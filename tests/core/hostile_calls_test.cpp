// No call, however wrong, crashes inference: Graft checks its operands first, or the worker takes the crash.
#include <list>

#include "core/base/algorithm.h"
#include "core/ops/infer.h"
#include "core/ops/isolated_inference.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class HostileCalls {
 public:
  explicit HostileCalls(unsigned seed) : random_(seed) {}

  /// It stays valid until the next.
  Call next(const Schema& schema, int opset) {
    facts_.clear();
    // Wholly random operands rarely get past the first check.
    rank_ = random_.between(0, 5);
    std::vector<Input> inputs;
    for (const Parameter& parameter : schema.inputs) {
      for (int64_t i = parameter.variadic ? random_.between(1, 3) : 1; i > 0; --i)
        inputs.push_back(parameter.optional && sometimes() ? Input() : inputFor(parameter));
    }
    std::vector<Attribute> attributes;
    for (const AttributeSpec& spec : schema.attributes) {
      Attribute::Content content = contentFor(spec);
      if (content.index() != 0 && (spec.required || sometimes()))
        attributes.push_back(Attribute::of(spec.name, std::move(content)));
    }
    const int64_t outputs = schema.outputs.back().variadic ? 3 : std::ssize(schema.outputs);
    return {schema.op, opset, std::move(inputs), std::move(attributes),
            static_cast<size_t>(random_.between(1, outputs))};
  }

 private:
  bool sometimes() { return random_.between(0, 2) == 0; }
  int64_t anyOf(const Sizes& choices) { return choices[random_.between(0, std::ssize(choices) - 1)]; }
  int64_t number() {
    return sometimes() ? anyOf({0, -1, -7, 9, INT32_MAX, 1LL << 32U, INT64_MAX, INT64_MIN}) : random_.between(-1, 3);
  }

  Sizes numbers() {
    Sizes list(std::max<int64_t>(anyOf({0, 1, 2, rank_, rank_ - 2, rank_ - 2, 2 * rank_ - 4, 2 * rank_}), 0));
    const bool isTame = sometimes();
    for (int64_t& item : list) item = isTame ? 1 : number();
    return list;
  }

  Input inputFor(const Parameter& parameter) {
    const std::vector<DataType>& types = parameter.types;
    const bool takesFloat = types.empty() || contains(types, DataType::Float);
    const DataType type = takesFloat ? DataType::Float : contains(types, DataType::Int64) ? DataType::Int64 : types[0];
    if (isPlain(type) && (takesFloat ? sometimes() : !sometimes())) {
      const Sizes elements = sometimes() ? Sizes{number()} : numbers();
      const Sizes sizes = elements.size() == 1 && !sometimes() ? Sizes() : Sizes{std::ssize(elements)};
      return Input::of(takesFloat ? Tensor::ofNumbers(
                                        type, sizes, mapped(elements, [](int64_t n) { return static_cast<double>(n); }))
                                  : Tensor::ofIntegers(type, sizes, elements));
    }
    Facts& facts = facts_.emplace_back(Type{type});
    if (random_.between(0, 9) > 0) {
      facts.type.shape = Shape(sometimes() ? random_.between(0, 5) : rank_);
      for (Dim& size : *facts.type.shape)
        size = sometimes() ? Dim::named("n") : Dim(anyOf({0, 1, 1, 2, 4, 4, 1LL << 62U}));
    }
    return {.facts = &facts};
  }

  Attribute::Content contentFor(const AttributeSpec& spec) {
    static const std::vector<std::string> words{"",       "SAME_UPPER", "SAME_LOWER", "VALID",
                                                "NOTSET", "not_larger", "CRD",        "ij,...j->...i"};
    switch (spec.type) {
      case AttributeType::Int: return number();
      case AttributeType::Ints: return numbers();
      case AttributeType::Float: return static_cast<float>(number());
      case AttributeType::Floats: return mapped(numbers(), [](int64_t n) { return static_cast<float>(n); });
      case AttributeType::String: return words[random_.between(0, std::ssize(words) - 1)];
      case AttributeType::Tensor: return Tensor::ofIntegers(numbers());
      default: return {};
    }
  }

  Random random_;
  int64_t rank_ = 0;
  std::list<Facts> facts_;
};

class HostileCallsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void inferenceSurvives_data() {
    QTest::addColumn<std::string>("name");
    for (const std::string& name : operatorNames()) QTest::newRow(name.c_str()) << name;
  }
  void inferenceSurvives() {
    QFETCH(const std::string, name);
    const Op op(name);
    // Each crash of the worker costs a new one.
    const int rounds =
        isInferredInProcess(op) ? 1000 * std::max(qEnvironmentVariableIntValue("GRAFT_TEST_ROUNDS"), 1) : 1;
    HostileCalls calls(1);
    for (int opset = 1; opset <= newestOpset(); ++opset) {
      const Schema* schema = schemaAt(op, opset);
      for (int i = 0; schema && schema->since == opset && i < rounds; ++i) {
        const Call call = calls.next(*schema, opset);
        Inferred inferred = infer(call);
        QCOMPARE(inferred.outputs.size(), call.outputCount);
        // As the list of a model's problems does.
        if (call.form && inferred.error.empty() && isInferredInProcess(op))
          failureOf([&] { inferWithOnnx(call, inferred.outputs); });
      }
    }
  }

  void theWorkerInfersWhatThisProcessWould() {
    QVERIFY(!isInferredInProcess(Op("TopK")));
    const Model model = modelOf("g (float[n, 9] x) => (float[] y) <int64[1] k = {4}> { y, i = TopK(x, k) }");
    QCOMPARE(typeText(valueNamed(model, "y").facts.type), "float n×4");
    QCOMPARE(typeText(valueNamed(model, "i").facts.type), "int64 n×4");
  }
};

GRAFT_TEST(HostileCallsTest);

}  // namespace
}  // namespace graft::test

#include "hostile_calls_test.moc"
