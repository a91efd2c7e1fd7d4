#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

/// Element types, numbered as in the ONNX format. Numbers that have no name here are carried through.
enum class DataType : uint8_t {
  Unknown = 0,
  Float = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  String = 8,
  Bool = 9,
  Float16 = 10,
  Double = 11,
  UInt32 = 12,
  UInt64 = 13,
  Complex64 = 14,
  Complex128 = 15,
  BFloat16 = 16,
};

/// The name in ONNX text: "float", "int64".
std::string nameOf(DataType type);
std::optional<DataType> dataTypeNamed(std::string_view name);
std::vector<std::string> dataTypeNames();

/// 0 for strings and unknown types.
int bitsOf(DataType type);
bool isFloat(DataType type);
bool isInteger(DataType type);
/// Whether Graft itself can read and write single elements: bool, whole-byte integers, floats of 16 bits or more.
bool isPlain(DataType type);

// These four need a plain type. `data` need not be aligned.
double loadNumber(DataType type, const void* data, size_t index);
int64_t loadInteger(DataType type, const void* data, size_t index);
void storeNumber(DataType type, void* data, size_t index, double value);
void storeInteger(DataType type, void* data, size_t index, int64_t value);

/// `value` as a plain floating-point type holds it.
double roundedTo(DataType type, double value);
/// The distance from 1 to the next number of a plain floating-point type.
double epsilonOf(DataType type);

}  // namespace graft
