#include "tests/bench/models.h"

#include <functional>
#include <set>

#include "core/io/model_file.h"
#include "core/verify/inputs.h"
#include "tests/support/generated_text.h"

namespace graft::bench {
namespace {

using test::generated::GraphText;
using test::generated::llama;
using test::generated::Name;

constexpr int64_t width = 8;
constexpr std::array unaryOps{"Relu", "Tanh", "Sigmoid", "Neg", "Abs", "Erf", "Sin", "Cos", "Softsign", "Softplus"};
constexpr std::array binaryOps{"Add", "Add", "Mul", "Mul", "Sub", "Div", "Max", "Min", "MatMul"};

class Dice {
 public:
  size_t below(size_t limit) { return random_.between(0, static_cast<int64_t>(limit) - 1); }
  template <class Items>
  auto oneOf(const Items& items) {
    return items[below(items.size())];
  }

 private:
  Random random_{1};
};

Name product(GraphText& g, const Name& x, const std::string& role, int64_t rows = width, int64_t columns = width) {
  return g.op("MatMul", {x, g.weight(role, {rows, columns}, 0.25)});
}

/// Random operators on random recent values, so that no two places are alike. One wide Concat takes all loose ends.
std::string unlike(size_t nodes) {
  GraphText g;
  Dice dice;
  const std::string shape = fmt::format("batch, {0}, {0}", width);
  std::vector<Name> values{g.input("float", shape, "x")};
  std::vector<bool> isRead{false};
  const auto recent = [&] {
    constexpr size_t window = 12;
    const size_t back = dice.below(2) == 0 ? 0 : dice.below(std::min(window, values.size()));
    isRead[values.size() - 1 - back] = true;
    return values[values.size() - 1 - back];
  };
  const auto weight = [&](const test::generated::Ints& sizes) {
    return g.weight(fmt::format("w{}", values.size()), sizes, 0.75, 1);
  };
  const auto next = [&](const Name& x) {
    const size_t kind = dice.below(20);
    if (kind < 6) return g.op(dice.oneOf(unaryOps), {x});
    if (kind < 17) {
      const std::string op = dice.oneOf(binaryOps);
      if (kind < 12) return g.op(op, {x, recent()});
      if (op == "MatMul") return g.op(op, {x, weight({width, width})});
      return g.op(op, {x, weight({kind < 15 ? 1 : width})});
    }
    if (kind == 17) return g.op("Transpose <perm = [0, 2, 1]>", {x});
    if (kind == 18) return g.op(fmt::format("LeakyRelu <alpha = 0.{}>", 1 + dice.below(99)), {x});
    return g.op(fmt::format("Softmax <axis = {}>", 1 + dice.below(2)), {x});
  };
  while (values.size() < nodes) {
    values.push_back(next(recent()));
    isRead.push_back(false);
  }
  std::vector<Name> ends;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!isRead[i]) ends.push_back(values[i]);
  }
  g.output(g.op("Concat <axis = 0>", ends), fmt::format("rows, {0}, {0}", width), "y");
  return g.text(18);
}

/// A mixture of experts as it is traced: each picks its tokens, so each has sizes of its own, and adds to one sum.
std::string experts(int layers, int count) {
  GraphText g;
  const std::string shape = fmt::format("tokens, {}", width);
  Name x = g.input("float", shape, "x");
  for (int layer = 0; layer < layers; ++layer) {
    const std::string block = fmt::format("layers.{}/moe", layer);
    g.enter(block);
    const Name scores = g.op("Softmax <axis = -1>", {product(g, x, "router", width, count)});
    const std::vector<Name> best = g.node("TopK", {scores, g.ints({2})}, 2);
    const Name shares = g.op("Div", {best[0], g.op("ReduceSum", {best[0], g.ints({-1})})});
    Name sum = g.op("ConstantOfShape", {g.op("Shape", {x})});
    for (int expert = 0; expert < count; ++expert) {
      g.enter(fmt::format("{}/experts.{}", block, expert));
      const Name places = g.op("Transpose", {g.op("NonZero", {g.op("Equal", {best[1], g.integer(expert)})})});
      const Name rows = g.op("Gather <axis = 1>", {places, g.ints({0})});
      const Name tokens = g.op("GatherND", {x, rows});
      const Name gate = product(g, tokens, "gate");
      const Name gated = g.op("Mul", {g.op("Mul", {gate, g.op("Sigmoid", {gate})}), product(g, tokens, "up")});
      const Name share = g.op("Unsqueeze", {g.op("GatherND", {shares, places}), g.ints({1})});
      sum = g.op(R"(ScatterND <reduction = "add">)", {sum, rows, g.op("Mul", {product(g, gated, "down"), share})});
    }
    g.enter(fmt::format("layers.{}", layer));
    x = g.op("Add", {x, sum});
  }
  g.output(x, shape, "y");
  return g.text(18);
}

/// An unrolled LSTM. Every step reads the one input and the same weights, which it transposes for itself.
std::string lstm(int steps) {
  GraphText g;
  const std::string state = fmt::format("batch, {}", width);
  const std::string sequence = fmt::format("{}, {}", steps, state);
  const Name x = g.input("float", sequence, "x");
  Name h = g.input("float", state, "h");
  Name c = g.input("float", state, "c");
  const Name ofInput = g.weight("weight_ih", {4 * width, width}, 0.25);
  const Name ofState = g.weight("weight_hh", {4 * width, width}, 0.25);
  const Name bias = g.weight("bias", {4 * width}, 0.125);
  const auto times = [&](const Name& rows, const Name& weight) {
    return g.op("MatMul", {rows, g.op("Transpose <perm = [1, 0]>", {weight})});
  };
  std::vector<Name> results;
  for (int step = 0; step < steps; ++step) {
    const Name fresh = g.op("Add", {times(g.op("Gather", {x, g.integer(step)}), ofInput), bias});
    const std::vector<Name> gates =
        g.node("Split <axis = 1, num_outputs = 4>", {g.op("Add", {fresh, times(h, ofState)})}, 4);
    c = g.op("Add", {g.op("Mul", {g.op("Sigmoid", {gates[1]}), c}),
                     g.op("Mul", {g.op("Sigmoid", {gates[0]}), g.op("Tanh", {gates[2]})})});
    h = g.op("Mul", {g.op("Sigmoid", {gates[3]}), g.op("Tanh", {c})});
    results.push_back(g.op("Unsqueeze", {h, g.ints({0})}));
  }
  g.output(g.op("Concat <axis = 0>", results), sequence, "y");
  return g.text(18);
}

/// A chain of calls, each of a function of its own. Every body has a random part and a HardSwish, and calls one more.
std::string functions(int count) {
  constexpr const char* imports = R"(opset_import: ["" : 18, "local" : 1])";
  Dice dice;
  std::string calls;
  std::string bodies = fmt::format("<domain: \"local\", {}> last (x) => (y) {{ y = Tanh(x) }}\n", imports);
  for (int i = 0; i < count; ++i) {
    calls += fmt::format("v{} = local.block{}(v{})\n", i + 1, i, i);
    const std::array ops{dice.oneOf(unaryOps), dice.oneOf(unaryOps), dice.oneOf(binaryOps)};
    bodies += fmt::format(R"(<domain: "local", {}> block{} (x) => (y) {{
      a = {}(x)  b = {}(a)  c = {}(b, x)
      zero = Constant <value = float {{0}}> ()  three = Constant <value = float {{3}}> ()
      six = Constant <value = float {{6}}> ()
      d = Add(c, three)  e = Clip(d, zero, six)  f = Mul(c, e)  g = Div(f, six)  y = local.last(g) }}
    )",
                          imports, i, ops[0], ops[1], ops[2]);
  }
  return fmt::format("<ir_version: 8, {0}> g (float[batch, {1}, {1}] v0) => (float[batch, {1}, {1}] v{2}) {{{3}}}\n{4}",
                     imports, width, count, calls, bodies);
}

}  // namespace

Path modelNamed(const std::string& name) {
  static const std::map<std::string, std::function<std::string()>> texts{
      {"llama_10k", [] { return llama(false, 57); }},
      {"llama_100k", [] { return llama(false, 571); }},
      {"unlike_30k", [] { return unlike(30'000); }},
      {"experts", [] { return experts(24, 64); }},
      {"lstm", [] { return lstm(1500); }},
      {"functions", [] { return functions(3000); }}};
  const Path program = siblingProgram("benchmarks");
  Path path = program.parent_path().parent_path() / "bench-models" / (name + ".onnx");
  if (!std::filesystem::exists(path) ||
      std::filesystem::last_write_time(path) < std::filesystem::last_write_time(program)) {
    std::filesystem::create_directories(path.parent_path());
    saveModel(parseModel(texts.at(name)()), path);
  }
  return path;
}

std::string userRules(int count) {
  Dice dice;
  std::set<std::string> patterns;
  std::string text = "graft 1\n";
  while (std::ssize(patterns) < count) {
    std::string pattern = "x";
    std::string inputs = "x";
    for (size_t left = 3 + dice.below(3); left > 0; --left) {
      if (dice.below(2) == 0) {
        pattern = fmt::format("{}({})", dice.oneOf(unaryOps), pattern);
        continue;
      }
      const std::string op = dice.oneOf(binaryOps);
      pattern = fmt::format("{}({}, v{}{})", op, pattern, left, dice.below(2) == 0 ? ": const" : "");
      inputs += fmt::format(", v{}", left);
    }
    if (!patterns.insert(pattern).second) continue;
    text += fmt::format("rule fuse{0} {{\n  match {{ y = {1} }}\n  rewrite {{ y = acme.Fused{0}({2}) }}\n}}\n",
                        patterns.size(), pattern, inputs);
  }
  return text;
}

}  // namespace graft::bench
