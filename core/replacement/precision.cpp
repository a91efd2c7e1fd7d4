#include "core/replacement/precision.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/compute.h"

namespace graft {
namespace {

bool isReal(DataType type) { return isFloat(type) && isPlain(type); }

/// Whether a call's result may hold numbers that its inputs do not.
bool mayRound(const Call& call, const Tensor& result) {
  if (!isReal(result.element()) || result.count() == 0) return false;
  if (call.op.isOneOf({"Cast", "CastLike"})) {
    const DataType source = call.type(0).element;
    return source != result.element() && bitsOf(source) >= bitsOf(result.element());
  }
  return !call.op.isOneOf({"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Tile",
                           "Concat", "Split", "Slice", "Gather", "Pad", "Where", "ConstantOfShape", "Neg", "Abs"});
}

/// Calls visit(index, number) for each element.
template <class Visit>
void forEachNumber(const Tensor& tensor, Visit visit) {
  const Bytes bytes = tensor.bytes();
  const bool isSingle = tensor.element() == DataType::Float;
  for (int64_t i = 0; i < tensor.count(); ++i) {
    float single = 0;
    if (isSingle) std::memcpy(&single, bytes->data() + i * sizeof single, sizeof single);
    visit(i, isSingle ? single : loadNumber(tensor.element(), bytes->data(), i));
  }
}

struct NonFinite {
  int64_t infinities = 0, nans = 0;

  void see(double number) {
    infinities += std::isinf(number) ? 1 : 0;
    nans += std::isnan(number) ? 1 : 0;
  }
};

/// The largest magnitude in each channel of a tensor. Channels may lie along the first, second or last axis.
class ChannelPeaks {
 public:
  explicit ChannelPeaks(const Sizes& sizes) {
    int64_t stride = 1;
    for (size_t axis = sizes.size(); axis-- > 0; stride *= sizes[axis]) {
      if (axis < 2 || axis + 1 == sizes.size()) {
        axes_.push_back({.stride = stride, .size = sizes[axis], .first = peaks_.size()});
        peaks_.resize(peaks_.size() + sizes[axis]);
      }
    }
  }

  /// Takes the elements in order.
  void see(double number) {
    const double magnitude = std::abs(number);
    peaks_[0] = std::max(peaks_[0], magnitude);
    for (Axis& axis : axes_) {
      double& peak = peaks_[axis.first + axis.channel];
      peak = std::max(peak, magnitude);
      if (++axis.seen < axis.stride) continue;
      axis.seen = 0;
      if (++axis.channel == axis.size) axis.channel = 0;
    }
  }

  /// The first is that of the whole tensor.
  const std::vector<double>& all() const { return peaks_; }

 private:
  struct Axis {
    int64_t stride, size;
    size_t first;
    int64_t channel = 0, seen = 0;
  };
  std::vector<Axis> axes_;
  std::vector<double> peaks_{0};
};

TensorPtr widened(const TensorPtr& tensor, DataType type) {
  const auto to = Attribute::of("to", static_cast<int64_t>(type));
  return compute({Op("Cast"), INT32_MAX, {Input::of(tensor)}, {to}, 1})[0];
}

/// The same output in a wider type, or null where that cannot be computed.
TensorPtr widerResult(Call call, size_t output, const Tensor& result) {
  if (call.op.isOneOf({"Cast", "CastLike"})) return isPlain(call.type(0).element) ? call.inputs[0].constant : nullptr;
  const DataType wider = result.element() == DataType::Float16 ? DataType::Float : DataType::Double;
  if (result.element() == wider) return nullptr;
  TensorPtr exact;
  // The runtime may have no kernel for the wider type.
  failureOf([&] {
    for (Input& input : call.inputs) {
      if (input && input.constant->element() == result.element()) input = Input::of(widened(input.constant, wider));
    }
    exact = compute(call)[output];
  });
  return exact && isReal(exact->element()) && exact->sizes() == result.sizes() ? exact : nullptr;
}

void checkFinite(const Call& call, const Tensor& result, NonFinite found) {
  if (found.infinities + found.nans == 0) return;
  NonFinite given;
  for (const Input& input : call.inputs) {
    if (input && isReal(input.constant->element()))
      forEachNumber(*input.constant, [&](int64_t, double x) { given.see(x); });
  }
  // An infinite factor that spreads over weights of both signs makes NaN of their sums.
  const bool scales = call.op.isOneOf({"Mul", "Div"});
  const int64_t largestInput =
      scales ? std::max(call.inputs[0].constant->count(), call.inputs[1].constant->count()) : 0;
  const bool spreads = scales && found.infinities > given.infinities * (result.count() / largestInput);
  if (given.infinities + given.nans == 0 || (found.nans > 0 && given.nans == 0) || spreads)
    fail("{} would give a weight that is not a finite {}", call.op.name(), nameOf(result.element()));
}

/// Single weights near 0 are common and harmless. A channel of nothing else has lost its digits.
void checkUnderflow(const Call& call, size_t output, const Tensor& result, const ChannelPeaks& peaks) {
  const DataType type = result.element();
  const double smallestNormal = type == DataType::Float16 ? 0x1p-14 : std::numeric_limits<float>::min();
  if (std::ranges::min(peaks.all()) >= smallestNormal) return;
  const TensorPtr exact = widerResult(call, output, result);
  if (!exact) return;
  ChannelPeaks wanted(result.sizes());
  ChannelPeaks errors(result.sizes());
  const Bytes rounded = result.bytes();
  forEachNumber(*exact, [&](int64_t i, double number) {
    wanted.see(number);
    errors.see(number - loadNumber(type, rounded->data(), i));
  });
  // Channels with tiny weights occur by chance, so they may lose a little more than the whole.
  constexpr double roundingsOfWhole = 2;
  constexpr double roundingsOfChannel = 8;
  const double epsilon = std::max(epsilonOf(type), epsilonOf(DataType::Float16));
  for (size_t i = 0; i < wanted.all().size(); ++i) {
    if (errors.all()[i] > wanted.all()[i] * epsilon * (i == 0 ? roundingsOfWhole : roundingsOfChannel))
      fail("{} would give weights that are too small for {}", call.op.name(), nameOf(type));
  }
}

/// Whether the input at `slot` is a bias or a shift.
bool addsInput(const Call& call, size_t slot) {
  const std::string& type = call.op.type();
  if (call.op.isOneOf({"Add", "Sub", "Sum"})) return true;
  if (type == "BatchNormalization") return slot == 2 || slot == 3;
  return slot == 2 && oneOf(type, {"Conv", "ConvTranspose", "Gemm", "FusedConv", "FusedGemm"});
}

}  // namespace

void checkRange(const Call& call, size_t output, const Tensor& result) {
  if (result.isLazy() || !mayRound(call, result)) return;
  NonFinite found;
  ChannelPeaks peaks(result.sizes());
  forEachNumber(result, [&](int64_t, double number) {
    found.see(number);
    peaks.see(number);
  });
  checkFinite(call, result, found);
  checkUnderflow(call, output, result, peaks);
}

std::optional<double> largeShiftOf(const Call& call) {
  // From here on, rounding costs more than 16 times what it does at 1.
  constexpr double largestShift = 16;
  for (size_t slot = 0; slot < call.inputs.size(); ++slot) {
    const TensorPtr& shift = call.inputs[slot].constant;
    if (!shift || !isReal(shift->element()) || bitsOf(shift->element()) != 16 || !addsInput(call, slot)) continue;
    for (const double number : shift->numbers()) {
      if (std::abs(number) > largestShift && std::isfinite(number)) return number;
    }
  }
  return std::nullopt;
}

bool isRoundedToHalf(const Call& call, size_t output, const Tensor& result) {
  if (bitsOf(result.element()) != 16 || !mayRound(call, result)) return false;
  const TensorPtr exact = widerResult(call, output, result);
  return !exact || exact->numbers() != result.numbers();
}

}  // namespace graft
