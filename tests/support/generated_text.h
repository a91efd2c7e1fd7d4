// What the generators of generated_models.h share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace graft::test::generated {

using Name = std::string;
using Ints = std::vector<int64_t>;

/// Writes a graph as ONNX text, and names its values as torch.onnx.export does. Nest calls only within the braces of
/// an input list: those are evaluated in order, so every compiler writes the same text.
class GraphText {
 public:
  explicit GraphText(bool half = false) : half_(half) {}

  /// The nodes that follow belong to this module, such as "encoder/layer.0".
  void enter(const std::string& module) { module_ = module.empty() ? "/model" : "/model/" + module; }

  /// `call` is an operator with its attributes: "Softmax <axis = -1>".
  std::vector<Name> node(const std::string& call, const std::vector<Name>& inputs, size_t outputCount) {
    std::string stem = module_ + "/" + call.substr(0, call.find(' '));
    if (const int earlier = uses_[stem]++; earlier > 0) stem += fmt::format("_{}", earlier);
    std::vector<Name> outputs(outputCount);
    for (size_t i = 0; i < outputCount; ++i) outputs[i] = fmt::format("\"{}_output_{}\"", stem, i);
    nodes_ += fmt::format("  {} = {} ({})\n", fmt::join(outputs, ", "), call, fmt::join(inputs, ", "));
    return outputs;
  }
  Name op(const std::string& call, const std::vector<Name>& inputs) { return node(call, inputs, 1)[0]; }

  template <class Numbers>
  Name constant(const std::string& type, const Numbers& numbers) {
    return op(fmt::format("Constant <value = {} {{{}}}>", type, fmt::join(numbers, ", ")), {});
  }
  Name integer(int64_t n) { return constant("int64", Ints{n}); }
  Name ints(const Ints& list) { return constant(fmt::format("int64[{}]", list.size()), list); }
  Name float32(double x) { return constant("float", std::vector{x}); }
  Name real(double x) { return constant(realType(), std::vector{literal(x)}); }

  /// Uniform within `spread` of `centre`, in steps of 1/256, which float16 holds exactly.
  Name weight(const std::string& role, const Ints& shape, double spread, double centre = 0) {
    const auto steps = static_cast<int>(spread * 256);
    return initializer(realType(), role, shape, [&] { return literal(centre + draw(steps) / 256.0); });
  }
  Name integerWeight(const std::string& type, const std::string& role, const Ints& shape, int spread) {
    return initializer(type, role, shape, [&] { return std::to_string(draw(spread)); });
  }

  /// `shape` is as in the text: "batch, 3".
  Name input(const std::string& type, const std::string& shape, const std::string& name) {
    inputs_.push_back(fmt::format("{}[{}] \"{}\"", type, shape, name));
    return fmt::format("\"{}\"", name);
  }
  /// Gives `value` the output's name, so that no Identity is needed; from here on it is the name returned.
  Name output(const Name& value, const std::string& shape, const std::string& name) {
    Name quoted = fmt::format("\"{}\"", name);
    // A search from the start would be quadratic in a deep model.
    const size_t made = nodes_.rfind(value + " = ");
    for (size_t at = made == std::string::npos ? 0 : made; (at = nodes_.find(value, at)) != std::string::npos;)
      nodes_.replace(at, value.size(), quoted);
    outputs_.push_back(fmt::format("{}[{}] {}", realType(), shape, quoted));
    return quoted;
  }

  bool isHalf() const { return half_; }
  std::string realType() const { return half_ ? "float16" : "float"; }
  std::string text(int opset) const {
    return fmt::format("<ir_version: 8, opset_import: [\"\" : {}]>\nmain_graph ({}) => ({}) <\n  {}\n> {{\n{}}}\n",
                       opset, fmt::join(inputs_, ", "), fmt::join(outputs_, ", "), fmt::join(weights_, ",\n  "),
                       nodes_);
  }

 private:
  // The standard's distributions differ between libraries, so this is Park and Miller's generator with a remainder.
  int draw(int spread) {
    state_ = state_ * 48271 % 2147483647;
    return static_cast<int>(state_ % (2 * spread + 1)) - spread;
  }

  // ONNX text takes a float16 as its bits. No number here is subnormal.
  std::string literal(double x) const {
    if (!half_ || x == 0) return fmt::format("{}", x);
    int exponent = 0;
    const double fraction = std::frexp(std::abs(x), &exponent);
    return std::to_string((x < 0 ? 0x8000 : 0) + (exponent + 13) * 1024 + std::lround(fraction * 2048));
  }

  template <class Next>
  Name initializer(const std::string& type, const std::string& role, const Ints& shape, const Next& next) {
    std::string path = module_.substr(1) + "." + role;
    for (char& c : path) c = c == '/' ? '.' : c;
    int64_t count = 1;
    for (const int64_t size : shape) count *= size;
    std::vector<std::string> numbers(count);
    for (std::string& number : numbers) number = next();
    weights_.push_back(
        fmt::format("{}[{}] \"{}\" = {{{}}}", type, fmt::join(shape, ", "), path, fmt::join(numbers, ",")));
    return fmt::format("\"{}\"", path);
  }

  bool half_;
  int64_t state_ = 1;
  std::string module_ = "/model", nodes_;
  std::map<std::string, int> uses_;
  std::vector<std::string> inputs_, outputs_, weights_;
};

std::string bert();
std::string gpt();
/// Each layer has 175 nodes, Constant included.
std::string llama(bool half, int depth = 2);

}  // namespace graft::test::generated
