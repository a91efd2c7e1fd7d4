#include "core/graph/data_type.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace graft {
namespace {

struct Traits {
  std::string_view name;
  int bits;
  char kind;  // f: float, i: integer
};

constexpr auto table = std::to_array<Traits>({
    {"?", 0, ' '},
    {"float", 32, 'f'},
    {"uint8", 8, 'i'},
    {"int8", 8, 'i'},
    {"uint16", 16, 'i'},
    {"int16", 16, 'i'},
    {"int32", 32, 'i'},
    {"int64", 64, 'i'},
    {"string", 0, ' '},
    {"bool", 8, ' '},
    {"float16", 16, 'f'},
    {"double", 64, 'f'},
    {"uint32", 32, 'i'},
    {"uint64", 64, 'i'},
    {"complex64", 64, ' '},
    {"complex128", 128, ' '},
    {"bfloat16", 16, 'f'},
    {"float8e4m3fn", 8, 'f'},
    {"float8e4m3fnuz", 8, 'f'},
    {"float8e5m2", 8, 'f'},
    {"float8e5m2fnuz", 8, 'f'},
    {"uint4", 4, 'i'},
    {"int4", 4, 'i'},
    {"float4e2m1", 4, 'f'},
    {"float8e8m0", 8, 'f'},
    {"uint2", 2, 'i'},
    {"int2", 2, 'i'},
});

const Traits& traitsOf(DataType type) {
  const auto index = static_cast<size_t>(type);
  return table[index < table.size() ? index : 0];
}

template <class T>
T load(const void* data, size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(data) + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store(void* data, size_t index, T value) {
  std::memcpy(static_cast<char*>(data) + index * sizeof(T), &value, sizeof(T));
}

uint16_t toBFloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if (std::isnan(value)) return static_cast<uint16_t>(bits >> 16U | 0x40U);
  return static_cast<uint16_t>((bits + 0x7FFFU + (bits >> 16U & 1U)) >> 16U);
}

int64_t saturated(double value) {
  constexpr double limit = 0x1p63;
  if (std::isnan(value)) return 0;
  return value >= limit ? INT64_MAX : value <= -limit ? INT64_MIN : static_cast<int64_t>(value);
}

}  // namespace

std::string nameOf(DataType type) { return std::string(traitsOf(type).name); }

std::optional<DataType> dataTypeNamed(std::string_view name) {
  for (size_t i = 1; i < table.size(); ++i) {
    if (table[i].name == name) return static_cast<DataType>(i);
  }
  return std::nullopt;
}

std::vector<std::string> dataTypeNames() {
  std::vector<std::string> names;
  for (size_t i = 1; i < table.size(); ++i) names.emplace_back(table[i].name);
  return names;
}

int bitsOf(DataType type) { return traitsOf(type).bits; }
bool isFloat(DataType type) { return traitsOf(type).kind == 'f'; }
bool isInteger(DataType type) { return traitsOf(type).kind == 'i'; }

bool isPlain(DataType type) {
  return type == DataType::Bool || (isInteger(type) && bitsOf(type) >= 8) || (isFloat(type) && bitsOf(type) >= 16);
}

double loadNumber(DataType type, const void* data, size_t index) {
  switch (type) {
    case DataType::Float: return load<float>(data, index);
    case DataType::Double: return load<double>(data, index);
    case DataType::Float16: return static_cast<double>(load<_Float16>(data, index));
    case DataType::BFloat16: return std::bit_cast<float>(uint32_t{load<uint16_t>(data, index)} << 16U);
    case DataType::UInt64: return static_cast<double>(load<uint64_t>(data, index));
    default: return static_cast<double>(loadInteger(type, data, index));
  }
}

int64_t loadInteger(DataType type, const void* data, size_t index) {
  switch (type) {
    case DataType::Bool: return load<uint8_t>(data, index) != 0 ? 1 : 0;
    case DataType::UInt8: return load<uint8_t>(data, index);
    case DataType::Int8: return load<int8_t>(data, index);
    case DataType::UInt16: return load<uint16_t>(data, index);
    case DataType::Int16: return load<int16_t>(data, index);
    case DataType::UInt32: return load<uint32_t>(data, index);
    case DataType::Int32: return load<int32_t>(data, index);
    case DataType::UInt64:
    case DataType::Int64: return load<int64_t>(data, index);
    default: return isPlain(type) ? saturated(loadNumber(type, data, index)) : 0;
  }
}

void storeNumber(DataType type, void* data, size_t index, double value) {
  switch (type) {
    case DataType::Float: store(data, index, static_cast<float>(value)); break;
    case DataType::Double: store(data, index, value); break;
    case DataType::Float16: store(data, index, static_cast<_Float16>(value)); break;
    case DataType::BFloat16: store(data, index, toBFloat16(static_cast<float>(value))); break;
    case DataType::Bool: storeInteger(type, data, index, value != 0 ? 1 : 0); break;
    default: storeInteger(type, data, index, saturated(value));
  }
}

void storeInteger(DataType type, void* data, size_t index, int64_t value) {
  if (!isPlain(type)) return;
  if (isFloat(type)) {
    storeNumber(type, data, index, static_cast<double>(value));
    return;
  }
  if (type == DataType::Bool) value = value != 0 ? 1 : 0;
  static_assert(std::endian::native == std::endian::little, "ONNX stores tensors in little-endian order");
  const size_t size = bitsOf(type) / 8;
  std::memcpy(static_cast<char*>(data) + index * size, &value, size);
}

double roundedTo(DataType type, double value) {
  double cell = 0;
  storeNumber(type, &cell, 0, value);
  return loadNumber(type, &cell, 0);
}

double epsilonOf(DataType type) {
  switch (type) {
    case DataType::Double: return 0x1p-52;
    case DataType::Float16: return 0x1p-10;
    case DataType::BFloat16: return 0x1p-7;
    default: return 0x1p-23;
  }
}

}  // namespace graft
