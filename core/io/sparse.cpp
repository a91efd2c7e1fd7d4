#include "core/io/sparse.h"

#include <fmt/ranges.h>

#include "core/io/fields.h"
#include "core/io/tensor_reader.h"

namespace graft {
namespace {

/// Null where an index is out of range.
TensorPtr denseOf(const SparseTensor& sparse, int64_t count) {
  const size_t width = bitsOf(sparse.values->element()) / 8;
  const Sizes indices = sparse.indices->integers();
  const Bytes values = sparse.values->bytes();
  // An index is either one flat position, or a position on each axis.
  const Sizes axes = sparse.indices->sizes().size() == 1 ? Sizes{count} : sparse.sizes;
  if (indices.size() != sparse.values->count() * axes.size()) return nullptr;
  std::string dense(count * width, '\0');
  for (int64_t i = 0; i < sparse.values->count(); ++i) {
    int64_t position = 0;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const int64_t index = indices[i * axes.size() + axis];
      if (index < 0 || index >= axes[axis]) return nullptr;
      position = position * axes[axis] + index;
    }
    dense.replace(position * width, width, *values, i * width, width);
  }
  return Tensor::ofBytes(sparse.values->element(), sparse.sizes, std::move(dense));
}

}  // namespace

SparseTensor SparseTensor::decode(const std::string& encoded) {
  wire::Reader reader(encoded);
  SparseTensor sparse;
  std::vector<wire::Range> values;
  std::vector<wire::Range> indices;
  reader.forEach(reader.all(), [&](const wire::Field& f) {
    if (f.number == field::sparse::values) values.push_back(f.payload);
    if (f.number == field::sparse::indices) indices.push_back(f.payload);
    if (f.number == field::sparse::dims) reader.appendIntegers(f, sparse.sizes);
  });
  if (values.empty() || !elementCount(sparse.sizes))
    fail("{}", withAdviceToMend("a sparse initializer has no values, or a size that is negative or too large"));
  // External data that is still named here could not be read, and cannot be found in this folder either.
  TensorReader tensors(reader, "/dev/null");
  sparse.values = tensors.read(values);
  sparse.indices = tensors.read(indices);
  return sparse;
}

TensorPtr SparseTensor::comparable() const {
  constexpr int64_t mostElements = 1 << 24;
  if (!values->hasData() || !indices->hasData()) return values->hasData() ? indices : values;
  const int64_t count = *elementCount(sizes);
  if (count <= mostElements && isPlain(values->element()) && isPlain(indices->element())) {
    if (TensorPtr dense = denseOf(*this, count)) return dense;
  }
  std::string bytes = fmt::format("{} {} {}", nameOf(values->element()), sizes, values->strings());
  (bytes += *values->bytes()) += *indices->bytes();
  const auto length = std::ssize(bytes);
  return Tensor::ofBytes(DataType::UInt8, {length}, std::move(bytes));
}

}  // namespace graft
