#include "core/run/arithmetic.h"

#include <cmath>
#include <numeric>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

/// An unknown size is NaN, which passes through all arithmetic.
class Counter {
 public:
  Counter(const Model& model, NodeId node, const RunSizes& sizes) : model_(model), node_(model[node]), sizes_(sizes) {}

  double count() const {
    const bool isKnown = oneOf(node_.op.domain(), {"", "com.microsoft"}) && !model_.calleeOf(node_);
    if (!isKnown) return NAN;
    if (movesOnly() || !node_.bodies().empty()) return 0;
    const std::optional<double> terms = products();
    return terms ? 2 * *terms : others();
  }

 private:
  bool is(std::initializer_list<std::string_view> types) const { return oneOf(node_.op.type(), types); }

  double elements(ValueId value) const {
    const std::optional<Sizes> sizes = sizes_.of(value);
    return sizes ? std::accumulate(sizes->begin(), sizes->end(), 1.0, std::multiplies()) : NAN;
  }
  double input(size_t slot) const { return elements(node_.input(slot)); }
  double result() const { return elements(firstOutput(node_)); }
  /// A negative axis counts from the end.
  double size(size_t slot, int64_t axis) const {
    const Sizes sizes = sizes_.of(node_.input(slot)).value_or(Sizes());
    const int64_t place = axis < 0 ? axis + std::ssize(sizes) : axis;
    return place >= 0 && place < std::ssize(sizes) ? static_cast<double>(sizes[place]) : NAN;
  }
  /// The elements in each slice along the first axis.
  double slice(size_t slot) const { return input(slot) / size(slot, 0); }

  template <class T>
  T attribute(std::string_view name) const {
    const Attribute* found = node_.attribute(name);
    return found && found->get<T>() ? *found->get<T>() : T();
  }

  bool movesOnly() const {
    return is({"Cast",
               "CastLike",
               "Compress",
               "Concat",
               "ConcatFromSequence",
               "ConstantOfShape",
               "DepthToSpace",
               "Dropout",
               "Expand",
               "Flatten",
               "Gather",
               "GatherElements",
               "GatherND",
               "Identity",
               "Pad",
               "Range",
               "Reshape",
               "ScatterElements",
               "ScatterND",
               "Shape",
               "Size",
               "Slice",
               "SpaceToDepth",
               "Split",
               "SplitToSequence",
               "Squeeze",
               "Tile",
               "Transpose",
               "Trilu",
               "Unsqueeze"}) ||
           node_.op.type().starts_with("Sequence");
  }

  /// The terms that a product sums, or nothing for other operators.
  std::optional<double> products() const {
    if (is({"MatMul", "MatMulInteger", "QLinearMatMul", "MatMulNBits", "MatMulIntegerToFloat",
            "DynamicQuantizeMatMul"}))
      return result() * size(0, -1);
    if (is({"Gemm", "FusedGemm", "QGemm", "FusedMatMul"})) {
      const bool isTurned = attribute<int64_t>("transA") != 0;
      return result() * size(0, !isTurned ? -1 : attribute<int64_t>("transBatchA") != 0 ? 0 : -2);
    }
    if (is({"Conv", "FusedConv", "ConvInteger"})) return result() * slice(1);
    if (is({"QLinearConv"})) return result() * slice(3);
    if (is({"ConvTranspose"})) return input(0) * slice(1);
    if (is({"LSTM", "GRU", "RNN"})) return size(0, 0) * size(0, 1) * (input(1) + input(2));
    if (is({"Einsum"})) return einsum();
    if (is({"Attention", "MultiHeadAttention", "GroupQueryAttention"})) return attention();
    return std::nullopt;
  }

  /// Each query meets each key, and each of those weighs a value.
  double attention() const {
    if (is({"Attention"}) && !node_.op.domain().empty())
      return input(0) * size(1, 1) + 2 * result() * size(0, 1);  // It projects its input itself.
    const size_t cache = is({"Attention"}) ? 4 : is({"MultiHeadAttention"}) ? 6 : 3;
    const double keys = node_.input(1) ? size(1, -2) : size(0, 1);
    return 2 * result() * (keys + (node_.input(cache) ? size(cache, -2) : 0));
  }

  double einsum() const {
    const auto equation = attribute<std::string>("equation");
    if (contains(equation, '.') || node_.inputs.size() != 2) return NAN;
    std::map<char, double> labels;
    size_t slot = 0;
    int64_t axis = 0;
    for (const char label : equation.substr(0, equation.find('-'))) {
      if (label == ',') {
        ++slot;
        axis = 0;
      } else if (label != ' ') {
        labels[label] = size(slot, axis++);
      }
    }
    double terms = 1;
    for (const auto& [label, length] : labels) terms *= length;
    return terms;
  }

  double others() const {
    // A maximum or a mean, a difference, an exponential or a square, a sum, and a quotient.
    constexpr double normalising = 5;
    if (is({"MaxPool", "AveragePool", "LpPool"})) {
      const auto kernel = attribute<Sizes>("kernel_shape");
      return std::accumulate(kernel.begin(), kernel.end(), result(), std::multiplies());
    }
    if (isReduction(node_.op) || node_.op.type().starts_with("Global") || is({"ArgMax", "ArgMin", "TopK"}))
      return input(0);
    if (is({"BatchNormalization", "QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear"})) return 2 * result();
    if (is({"Softmax", "LogSoftmax"}) || node_.op.type().ends_with("Normalization")) return normalising * result();
    const bool isElementwise = isBroadcasting(node_.op) || keepsTypeAndShape(node_.op) ||
                               node_.op.type().ends_with("Gelu") ||
                               is({"IsNaN", "IsInf", "Resize", "Upsample", "RotaryEmbedding"});
    return isElementwise ? result() : NAN;
  }

  const Model& model_;
  const Node& node_;
  const RunSizes& sizes_;
};

}  // namespace

std::optional<double> flopsOf(const Model& model, NodeId node, const RunSizes& sizes) {
  const double count = Counter(model, node, sizes).count();
  return std::isfinite(count) ? std::optional(count) : std::nullopt;
}

}  // namespace graft
