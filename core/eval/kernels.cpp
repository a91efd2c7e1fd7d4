// Starting ONNX Runtime costs more than folding all the constants of most models, and it lacks many kernels for
// bfloat16 and double. These few cover nearly every fold.
#include "core/eval/kernels.h"

#include <cmath>
#include <cstring>

#include "core/base/algorithm.h"
#include "core/ops/infer.h"

namespace graft {
namespace {

Sizes stridesOf(const Sizes& sizes) {
  Sizes strides(sizes.size(), 1);
  for (size_t i = sizes.size(); i-- > 1;) strides[i - 1] = strides[i] * sizes[i];
  return strides;
}

/// The strides that read a tensor of `sizes` as if it were broadcast to `rank` axes.
Sizes broadcastStrides(const Sizes& sizes, size_t rank) {
  const Sizes own = stridesOf(sizes);
  Sizes strides(rank, 0);
  for (size_t i = 0; i < sizes.size(); ++i) strides[rank - sizes.size() + i] = sizes[i] == 1 ? 0 : own[i];
  return strides;
}

/// A block of elements, and where each is found in two sources. Axes that run on in both are merged.
class Walk {
 public:
  Walk(const Sizes& sizes, const Sizes& first, const Sizes& second) {
    for (size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] == 1) continue;
      Axis& last = axes_.back();
      if (last.size == 1 || (last.a == first[i] * sizes[i] && last.b == second[i] * sizes[i])) {
        last = {last.size * sizes[i], first[i], second[i]};
      } else {
        axes_.push_back({sizes[i], first[i], second[i]});
      }
    }
  }

  /// Calls visit(target, a, b) with element indices, in tiles so that a transposed source stays in the cache.
  template <class Visit>
  void forEach(Visit visit) const {
    constexpr int64_t tile = 64;
    const Axis column = axes_.back();
    const Axis row = axes_.size() > 1 ? axes_.end()[-2] : Axis{};
    const int64_t width = std::abs(column.a) > 1 ? tile : column.size;
    int64_t planes = 1;
    for (size_t i = 0; i + 2 < axes_.size(); ++i) planes *= axes_[i].size;
    for (int64_t plane = 0; plane < planes; ++plane) {
      int64_t a = 0;
      int64_t b = 0;
      for (int64_t rest = plane, i = std::ssize(axes_) - 3; i >= 0; rest /= axes_[i--].size) {
        a += rest % axes_[i].size * axes_[i].a;
        b += rest % axes_[i].size * axes_[i].b;
      }
      for (int64_t top = 0; top < row.size; top += tile) {
        for (int64_t left = 0; left < column.size; left += width) {
          for (int64_t r = top; r < std::min(top + tile, row.size); ++r) {
            for (int64_t c = left; c < std::min(left + width, column.size); ++c) {
              visit((plane * row.size + r) * column.size + c, a + r * row.a + c * column.a,
                    b + r * row.b + c * column.b);
            }
          }
        }
      }
    }
  }

 private:
  struct Axis {
    int64_t size = 1, a = 0, b = 0;
  };
  std::vector<Axis> axes_{Axis{}};
};

class Kernel {
 public:
  Kernel(const Call& call, DataType element, const Sizes& sizes)
      : call_(call), element_(element), sizes_(sizes), width_(bitsOf(element) / 8) {}

  TensorPtr compute() && {
    const Op op = call_.op;
    if (op.isOneOf({"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity"}) ||
        (op.isOneOf({"Cast", "CastLike"}) && source().element() == element_)) {
      return source().reshaped(sizes_);
    }
    if (width_ == 0 || width_ > sizeof(int64_t)) return nullptr;
    const int64_t count = elementCount(sizes_).value_or(0);
    if (count == 0) return Tensor::ofBytes(element_, sizes_, {});
    static const std::unordered_map<Op, bool (Kernel::*)()> kernels{
        {Op("Transpose"), &Kernel::transpose}, {Op("Slice"), &Kernel::slice},    {Op("Expand"), &Kernel::expand},
        {Op("Concat"), &Kernel::concat},       {Op("Gather"), &Kernel::gather},  {Op("ConstantOfShape"), &Kernel::fill},
        {Op("Cast"), &Kernel::unary},          {Op("CastLike"), &Kernel::unary}, {Op("Sqrt"), &Kernel::unary},
        {Op("Neg"), &Kernel::unary},           {Op("Add"), &Kernel::binary},     {Op("Sub"), &Kernel::binary},
        {Op("Mul"), &Kernel::binary},          {Op("Div"), &Kernel::binary}};
    const auto found = kernels.find(op);
    if (found == kernels.end()) return nullptr;
    out_.resize(count * width_);
    return (this->*found->second)() ? Tensor::ofBytes(element_, sizes_, std::move(out_)) : nullptr;
  }

 private:
  const Tensor& source(size_t slot = 0) const { return *call_.inputs[slot].constant; }

  bool copyStrided(const Tensor& from, int64_t start, const Sizes& strides) {
    const Bytes bytes = from.bytes();
    const Walk walk(sizes_, strides, strides);
    const auto copy = [&]<size_t width>(std::integral_constant<size_t, width>) {
      walk.forEach([to = out_.data(), data = bytes->data() + start * width](int64_t target, int64_t a, int64_t) {
        std::memcpy(to + target * width, data + a * static_cast<int64_t>(width), width);
      });
    };
    switch (width_) {
      case 1: copy(std::integral_constant<size_t, 1>()); break;
      case 2: copy(std::integral_constant<size_t, 2>()); break;
      case 4: copy(std::integral_constant<size_t, 4>()); break;
      default: copy(std::integral_constant<size_t, 8>());
    }
    return true;
  }

  bool transpose() {
    const Sizes strides = stridesOf(source().sizes());
    const Sizes perm = call_.integers("perm").value_or(Sizes());
    return copyStrided(source(), 0, mapped(perm, [&](int64_t axis) { return strides[axis]; }));
  }

  bool expand() { return copyStrided(source(), 0, broadcastStrides(source().sizes(), sizes_.size())); }

  bool fill() {
    const Attribute* value = call_.attribute("value");
    if (!value) return true;
    const auto* tensor = value->get<TensorPtr>();
    return tensor && (*tensor)->count() == 1 && copyStrided(**tensor, 0, Sizes(sizes_.size(), 0));
  }

  bool slice() {
    const auto starts = call_.integers("starts");
    const auto axes = call_.integers("axes");
    const auto steps = call_.integers("steps");
    if (!starts || !axes || !steps) return false;
    Sizes distinct = *axes;
    sortUnique(distinct);
    if (distinct.size() != axes->size()) return false;
    Sizes strides = stridesOf(source().sizes());
    int64_t start = 0;
    for (size_t i = 0; i < axes->size(); ++i) {
      const int64_t axis = (*axes)[i];
      start += sliceBounds(source().sizes()[axis], (*starts)[i], 0, (*steps)[i]).first * strides[axis];
      strides[axis] *= sizes_[axis] > 1 ? (*steps)[i] : 0;
    }
    return copyStrided(source(), start, strides);
  }

  /// The product of the sizes before `axis`.
  int64_t rowsBefore(int64_t axis) const { return elementCount({sizes_.begin(), sizes_.begin() + axis}).value_or(0); }

  bool concat() {
    const int64_t rows = rowsBefore(call_.integer("axis").value_or(0));
    uint64_t total = 0;
    for (const Input& input : call_.inputs) total += input.constant->byteSize();
    if (total != out_.size()) return false;
    size_t column = 0;
    for (const Input& input : call_.inputs) {
      const Bytes bytes = input.constant->bytes();
      const size_t run = bytes->size() / rows;
      for (int64_t row = 0; row < rows; ++row) bytes->copy(&out_[row * (out_.size() / rows) + column], run, row * run);
      column += run;
    }
    return true;
  }

  bool gather() {
    const int64_t axis = call_.integer("axis").value_or(0);
    const int64_t size = source().sizes()[axis];
    const int64_t rows = rowsBefore(axis);
    const size_t run = stridesOf(source().sizes())[axis] * width_;
    if (!tracksElements(source(1).element())) return false;
    const Sizes indices = source(1).integers();
    if (std::ranges::any_of(indices, [&](int64_t index) { return index < -size || index >= size; })) return false;
    const Bytes bytes = source().bytes();
    char* next = out_.data();
    for (int64_t row = 0; row < rows; ++row) {
      for (const int64_t index : indices) next += bytes->copy(next, run, (row * size + (index + size) % size) * run);
    }
    return true;
  }

  bool unary() {
    const DataType from = source().element();
    const bool isCast = call_.op.isOneOf({"Cast", "CastLike"});
    const bool isNeg = call_.op.is("Neg");
    if (!isPlain(from) || !isPlain(element_) || from == DataType::UInt64 || (!isCast && !isFloat(from))) return false;
    if (element_ == DataType::UInt64) return false;
    const Bytes bytes = source().bytes();
    for (int64_t i = 0; i < source().count(); ++i) {
      if (!isFloat(from)) {
        storeInteger(element_, out_.data(), i, loadInteger(from, bytes->data(), i));
        continue;
      }
      const double value = loadNumber(from, bytes->data(), i);
      // Out of an integer type's range the result is the runtime's to decide.
      if (isInteger(element_) && roundedTo(element_, value) != std::trunc(value)) return false;
      storeNumber(element_, out_.data(), i, isCast ? value : isNeg ? -value : std::sqrt(value));
    }
    return true;
  }

  template <class Function>
  bool binaryWith(Function function) {
    const Bytes left = source(0).bytes();
    const Bytes right = source(1).bytes();
    const char* x = left->data();
    const char* y = right->data();
    char* to = out_.data();
    const Walk walk(sizes_, broadcastStrides(source(0).sizes(), sizes_.size()),
                    broadcastStrides(source(1).sizes(), sizes_.size()));
    if (element_ == DataType::Float) {
      walk.forEach([=](int64_t target, int64_t a, int64_t b) {
        float p = 0;
        float q = 0;
        std::memcpy(&p, x + a * sizeof p, sizeof p);
        std::memcpy(&q, y + b * sizeof q, sizeof q);
        const float result = function(p, q);
        std::memcpy(to + target * sizeof result, &result, sizeof result);
      });
    } else {
      walk.forEach([=, type = element_](int64_t target, int64_t a, int64_t b) {
        storeNumber(type, to, target, function(loadNumber(type, x, a), loadNumber(type, y, b)));
      });
    }
    return true;
  }

  bool binary() {
    if (!isFloat(element_) || !isPlain(element_) || call_.attribute("broadcast")) return false;
    if (source(0).element() != element_ || source(1).element() != element_) return false;
    if (call_.op.is("Add")) return binaryWith(std::plus());
    if (call_.op.is("Sub")) return binaryWith(std::minus());
    return call_.op.is("Mul") ? binaryWith(std::multiplies()) : binaryWith(std::divides());
  }

  const Call& call_;
  DataType element_;
  const Sizes& sizes_;
  size_t width_;
  std::string out_;
};

}  // namespace

TensorPtr computeNatively(const Call& call, DataType element, const Sizes& sizes) {
  return Kernel(call, element, sizes).compute();
}

}  // namespace graft
