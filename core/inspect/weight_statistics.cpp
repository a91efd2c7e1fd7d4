#include "core/inspect/weight_statistics.h"

#include <array>
#include <cmath>

#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/io/wire.h"

namespace graft {
namespace {

// The types of 8 bits and fewer, as ONNX numbers them.
enum class Narrow : uint8_t { E4M3 = 17, E4M3Fnuz, E5M2, E5M2Fnuz, UInt4, Int4, E2M1, E8M0, UInt2, Int2 };

bool isNarrow(DataType type) {
  return static_cast<Narrow>(type) >= Narrow::E4M3 && static_cast<Narrow>(type) <= Narrow::Int2;
}

double smallFloat(unsigned code, unsigned exponentBits, unsigned mantissaBits, int bias) {
  const auto exponent = static_cast<int>((code >> mantissaBits) & ((1U << exponentBits) - 1));
  const double fraction = std::ldexp(code & ((1U << mantissaBits) - 1), -static_cast<int>(mantissaBits));
  const double size = exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  return (code >> (exponentBits + mantissaBits)) != 0 ? -size : size;
}

double decodeNarrow(Narrow type, unsigned code) {
  const unsigned size = code & 0x7FU;
  switch (type) {
    case Narrow::E4M3: return size == 0x7F ? NAN : smallFloat(code, 4, 3, 7);
    case Narrow::E4M3Fnuz: return code == 0x80 ? NAN : smallFloat(code, 4, 3, 8);
    case Narrow::E5M2: return size > 0x7C ? NAN : smallFloat(code, 5, 2, 15) * (size == 0x7C ? INFINITY : 1);
    case Narrow::E5M2Fnuz: return code == 0x80 ? NAN : smallFloat(code, 5, 2, 16);
    case Narrow::E2M1: return smallFloat(code, 2, 1, 1);
    case Narrow::E8M0: return code == 0xFF ? NAN : std::ldexp(1, static_cast<int>(code) - 127);
    case Narrow::Int4: return static_cast<int>(code ^ 8U) - 8;
    case Narrow::Int2: return static_cast<int>(code ^ 2U) - 2;
    default: return code;
  }
}

/// Several elements in a byte fill it from its lowest bit.
double numberAt(DataType type, std::span<const char> data, size_t index) {
  if (!isNarrow(type)) return loadNumber(type, data.data(), index);
  const auto bits = static_cast<unsigned>(bitsOf(type));
  const unsigned byte = static_cast<uint8_t>(data[index * bits / 8]);
  return decodeNarrow(static_cast<Narrow>(type), (byte >> (index * bits % 8)) & ((1U << bits) - 1));
}

template <class Visit>
void forEachNumber(const Tensor& tensor, const std::stop_token& stop, Visit visit) {
  auto left = static_cast<size_t>(tensor.count());
  wire::streamTensor(tensor, [&](std::string_view piece) {
    throwIfStopped(stop);
    const size_t count = std::min(left, piece.size() * 8 / bitsOf(tensor.element()));
    for (size_t i = 0; i < count; ++i) visit(numberAt(tensor.element(), piece, i));
    left -= count;
  });
}

}  // namespace

bool hasNumbers(const Tensor& tensor) { return isPlain(tensor.element()) || isNarrow(tensor.element()); }

WeightStatistics statisticsOf(const Tensor& tensor, const std::stop_token& stop) {
  WeightStatistics result{.lowest = INFINITY, .highest = -INFINITY};
  long double sum = 0;
  forEachNumber(tensor, stop, [&](double number) {
    if (!std::isfinite(number)) {
      ++result.notFinite;
      return;
    }
    result.zeros += number == 0 ? 1 : 0;
    result.lowest = std::min(result.lowest, number);
    result.highest = std::max(result.highest, number);
    sum += number;
  });
  const auto finite = static_cast<long double>(static_cast<uint64_t>(tensor.count()) - result.notFinite);
  if (finite == 0) return {.notFinite = result.notFinite};
  result.mean = static_cast<double>(sum / finite);

  // A few whole numbers get a bar each, so that no bar is empty by accident.
  constexpr size_t mostBars = 64;
  const long double range = static_cast<long double>(result.highest) - result.lowest;
  const bool barEach = range == 0 || (!isFloat(tensor.element()) && range < mostBars);
  result.histogram.resize(barEach ? static_cast<size_t>(range) + 1 : mostBars);
  const long double scale = barEach ? 1 : mostBars / range;
  long double squares = 0;
  forEachNumber(tensor, stop, [&](long double number) {
    if (!std::isfinite(number)) return;
    squares += (number - result.mean) * (number - result.mean);
    const auto bar = static_cast<double>((number - result.lowest) * scale);
    ++result.histogram[std::min(static_cast<size_t>(bar), result.histogram.size() - 1)];
  });
  result.deviation = static_cast<double>(std::sqrt(squares / finite));
  return result;
}

TensorPtr widened(const TensorPtr& tensor) {
  if (tensor->element() != DataType::BFloat16 && !isNarrow(tensor->element())) return tensor;
  std::string bytes(tensor->count() * sizeof(float), '\0');
  size_t next = 0;
  forEachNumber(*tensor, {}, [&](double number) { storeNumber(DataType::Float, bytes.data(), next++, number); });
  return Tensor::ofBytes(DataType::Float, tensor->sizes(), std::move(bytes));
}

std::string elementText(const Tensor& tensor, int64_t index) {
  const DataType type = tensor.element();
  if (type == DataType::String) return printable(tensor.strings().at(index));
  if (!hasNumbers(tensor)) return "?";
  const auto bits = static_cast<size_t>(bitsOf(type));
  std::array<char, 8> bytes{};
  tensor.read(index * bits / 8, bytes.data(), (bits + 7) / 8);
  if (isNarrow(type)) return numberText(numberAt(type, bytes, index % (8 / bits)));
  if (isFloat(type)) return numberText(loadNumber(type, bytes.data(), 0), type);
  const int64_t whole = loadInteger(type, bytes.data(), 0);
  return type == DataType::UInt64 ? std::to_string(static_cast<uint64_t>(whole)) : std::to_string(whole);
}

}  // namespace graft
