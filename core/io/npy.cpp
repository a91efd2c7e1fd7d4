#include "core/io/npy.h"

#include <array>
#include <charconv>
#include <cstring>

#include "core/base/algorithm.h"
#include "core/base/error.h"

namespace graft {
namespace {

/// The text between `open` and `close` that follows `key` in the header's dictionary.
std::string_view entry(std::string_view header, std::string_view key, char open, char close) {
  const size_t colon = header.find(':', header.find(key));
  const size_t start = header.find(open, colon);
  const size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
  if (end == std::string_view::npos) fail("its header has no {}", key);
  return header.substr(start + 1, end - start - 1);
}

constexpr auto codes = std::to_array<std::pair<std::string_view, DataType>>({{"f2", DataType::Float16},
                                                                             {"f4", DataType::Float},
                                                                             {"f8", DataType::Double},
                                                                             {"b1", DataType::Bool},
                                                                             {"i1", DataType::Int8},
                                                                             {"i2", DataType::Int16},
                                                                             {"i4", DataType::Int32},
                                                                             {"i8", DataType::Int64},
                                                                             {"u1", DataType::UInt8},
                                                                             {"u2", DataType::UInt16},
                                                                             {"u4", DataType::UInt32},
                                                                             {"u8", DataType::UInt64}});

DataType elementType(std::string_view description) {
  for (const auto& [code, type] : codes) {
    if (description.size() == 3 && description.ends_with(code)) return type;
  }
  fail("its elements are of type {}, and Graft reads only numbers and bools", description);
}

Sizes sizesIn(std::string_view list) {
  Sizes sizes;
  for (size_t next = 0; (next = list.find_first_not_of(" ,L", next)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(list.data() + next, list.data() + list.size(), sizes.emplace_back());
    if (error != std::errc()) fail("its shape cannot be read");
    next = end - list.data();
  }
  return sizes;
}

std::string fromFortranOrder(const std::string& data, const Sizes& sizes, size_t width) {
  std::string result(data.size(), '\0');
  for (size_t source = 0; source < data.size() / width; ++source) {
    size_t target = 0;
    size_t rest = source;
    for (const int64_t size : sizes) {
      target = target * size + rest % size;
      rest /= size;
    }
    std::memcpy(&result[target * width], &data[source * width], width);
  }
  return result;
}

/// NumPy's name of the element type, and the elements.
std::pair<std::string, Bytes> elementsOf(const Tensor& tensor) {
  if (tensor.element() == DataType::String) {
    size_t width = 1;
    for (const std::string& item : tensor.strings()) width = std::max(width, item.size());
    std::string data;
    for (const std::string& item : tensor.strings()) data.append(item).append(width - item.size(), '\0');
    return {fmt::format("|S{}", width), std::make_shared<const std::string>(std::move(data))};
  }
  const auto* code = std::ranges::find(codes, tensor.element(), &std::pair<std::string_view, DataType>::second);
  if (code == codes.end()) fail("NumPy has no {} elements", nameOf(tensor.element()));
  return {fmt::format("<{}", code->first), tensor.bytes()};
}

}  // namespace

std::string encodeNpy(const Tensor& tensor) {
  const auto [code, data] = elementsOf(tensor);
  std::string shape;
  for (const int64_t size : tensor.sizes()) shape += fmt::format("{}, ", size);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", code, shape);
  // The data starts at a multiple of 64 bytes, of which 10 come before the header.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  const std::string lead{'\x93',
                         'N',
                         'U',
                         'M',
                         'P',
                         'Y',
                         '\1',
                         '\0',
                         static_cast<char>(header.size() % 256),
                         static_cast<char>(header.size() / 256)};
  return lead + header + *data;
}

TensorPtr decodeNpy(std::string_view bytes) {
  constexpr size_t lengthOffset = 8;
  if (!bytes.starts_with("\x93NUMPY") || bytes.size() < lengthOffset + 4) {
    fail("it is not a .npy file; write it with numpy.save");
  }
  const size_t lengthWidth = bytes[6] == 1 ? 2 : 4;
  uint32_t headerLength = 0;
  std::memcpy(&headerLength, &bytes[lengthOffset], lengthWidth);
  bytes.remove_prefix(lengthOffset + lengthWidth);
  if (headerLength > bytes.size()) fail("it is truncated");
  const std::string_view header = bytes.substr(0, headerLength);
  const std::string_view description = entry(header, "descr", '\'', '\'');
  const DataType type = elementType(description);
  Sizes sizes = sizesIn(entry(header, "shape", '(', ')'));

  std::string data(bytes.substr(headerLength));
  const size_t width = bitsOf(type) / 8;
  if (data.size() % width != 0 || elementCount(sizes) != static_cast<int64_t>(data.size() / width)) {
    fail("it holds {} bytes of data, which does not fit its shape", data.size());
  }
  if (description[0] == '>') {
    for (size_t i = 0; i < data.size(); i += width) std::reverse(&data[i], &data[i] + width);
  }
  if (header.find("True") != std::string_view::npos) data = fromFortranOrder(data, sizes, width);
  return Tensor::ofBytes(type, std::move(sizes), std::move(data));
}

}  // namespace graft
