#include "core/io/tensor_reader.h"

#include <charconv>

#include "core/base/algorithm.h"
#include "core/io/codec.h"
#include "core/io/fields.h"

namespace graft {
namespace {

/// Shapes, axes and scalars are read over and over, so they are kept in memory.
constexpr uint64_t largestKept = 1024;

bool holdsVarints(const wire::Field& piece) {
  return piece.number == field::tensor::int32Data || piece.number == field::tensor::int64Data ||
         piece.number == field::tensor::uint64Data;
}

/// Whether a tensor of that type may keep its data in that field. Types that Graft does not know may use any.
bool mayHold(const wire::Field& piece, DataType type) {
  using enum DataType;
  if (piece.number == field::tensor::rawData || piece.payload.size() == 0 || bitsOf(type) == 0) return true;
  if (type == Float || type == Complex64) return piece.number == field::tensor::floatData;
  if (type == Double || type == Complex128) return piece.number == field::tensor::doubleData;
  if (type == UInt32 || type == UInt64) return piece.number == field::tensor::uint64Data;
  return piece.number == (type == Int64 ? field::tensor::int64Data : field::tensor::int32Data);
}

uint64_t entryNumber(const std::map<std::string, std::string>& entries, const std::string& key,
                     const std::string& tensor) {
  const auto found = entries.find(key);
  if (found == entries.end()) return 0;
  const std::string& text = found->second;
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    failBroken(R"(the data of `{}` has the {} "{}", which is not a number of bytes)", tensor, key, text);
  return number;
}

}  // namespace

TensorPtr TensorReader::read(wire::Range range) {
  DataType type = DataType::Unknown;
  Sizes sizes;
  Tensor::Origin origin;
  bool isExternal = false;
  std::vector<std::string> strings;
  std::vector<wire::Field> pieces;
  std::map<std::string, std::string> entries;
  reader_.forEach(range, [&](const wire::Field& f) {
    using namespace field::tensor;
    switch (f.number) {
      case dims: reader_.appendIntegers(f, sizes); break;
      case dataType: type = static_cast<DataType>(f.integer); break;
      case name: origin.name = reader_.string(f); break;
      case stringData: strings.push_back(reader_.string(f)); break;
      case externalData: entries.insert(decodeEntry(reader_, f.payload)); break;
      case dataLocation: isExternal = f.integer == 1; break;
      case floatData:
      case int32Data:
      case int64Data:
      case rawData:
      case doubleData:
      case uint64Data: pieces.push_back(f); break;
      default: reader_.keep(f, origin.extra);
    }
  });

  constexpr int64_t mostElements = INT64_MAX / 256;
  const int64_t count = elementCount(sizes).value_or(INT64_MAX);
  if (count > mostElements) failBroken("the tensor `{}` has a size that is negative or too large", origin.name);
  if (!isExternal && !std::ranges::all_of(pieces, [&](const wire::Field& piece) { return mayHold(piece, type); }))
    failBroken("the tensor `{}` is {}, but keeps its data in the field of another type", origin.name, nameOf(type));
  const uint64_t length = (count * bitsOf(type) + 7) / 8;
  Tensor::Storage storage = isExternal ? external(entries, origin.name, length) : embedded(pieces, type);
  if (type == DataType::String && std::ssize(strings) != count) {
    failBroken("the tensor `{}` holds {} strings, but its shape needs {}", origin.name, strings.size(), count);
  }
  if (bitsOf(type) != 0 && storage.length != length) {
    failBroken("the tensor `{}` has data of the wrong length: {} bytes, where its type and shape need {}", origin.name,
               storage.length, length);
  }
  storage.strings = std::move(strings);
  return std::make_shared<Tensor>(type, std::move(sizes), std::move(storage), std::move(origin));
}

std::vector<std::shared_ptr<const InputFile>> TensorReader::dataFiles() const {
  return mapped(dataFiles_, [](const auto& entry) { return entry.second; });
}

Tensor::Storage TensorReader::embedded(const std::vector<wire::Field>& pieces, DataType type) {
  if (pieces.size() == 1 && !holdsVarints(pieces[0]) && reader_.file() && pieces[0].payload.size() > largestKept) {
    return {.file = reader_.file(), .offset = pieces[0].payload.begin, .length = pieces[0].payload.size()};
  }
  auto bytes = std::make_shared<std::string>();
  // Types narrower than a byte come packed, a byte to a varint.
  const size_t width = std::clamp(bitsOf(type) / 8, 1, 8);
  for (const wire::Field& piece : pieces) {
    if (!holdsVarints(piece)) {
      *bytes += reader_.view(piece.payload);
      continue;
    }
    std::vector<int64_t> integers;
    reader_.appendIntegers(piece, integers);
    for (const int64_t& integer : integers) bytes->append(reinterpret_cast<const char*>(&integer), width);
  }
  const uint64_t length = bytes->size();
  return {.buffer = std::move(bytes), .length = length};
}

Tensor::Storage TensorReader::external(const std::map<std::string, std::string>& entries, const std::string& name,
                                       uint64_t length) {
  const auto entry = entries.find("location");
  if (entry == entries.end()) failBroken("the tensor `{}` has external data but names no file", name);
  // The name is judged as it is written, not as it resolves: a Hugging Face cache links each file to another folder.
  const Path location = Path(entry->second).lexically_normal();
  if (location.is_absolute() || contains(location, "..") || contains(entry->second, '\0')) {
    fail(
        "the tensor `{}` names the data file {}, which is outside the model's folder; Graft follows no such name, so "
        "save the model again with its data beside it",
        name, entry->second);
  }
  std::shared_ptr<const InputFile>& file = dataFiles_[location];
  if (!file) {
    if (std::error_code ignored; !std::filesystem::exists(folder_ / location, ignored)) {
      fail("its weights are in {}, which is missing; put that file beside the model", location.string());
    }
    file = std::make_shared<InputFile>(folder_ / location);
  }
  Tensor::Storage storage{.file = file, .offset = entryNumber(entries, "offset", name)};
  storage.length = entryNumber(entries, "length", name);
  if (storage.length == 0) storage.length = length;
  if (storage.offset > file->size() || storage.length > file->size() - storage.offset) {
    fail(
        "the data file {} is too short: it has {} bytes, and `{}` needs {} from byte {} on; download or export it "
        "again",
        location.string(), file->size(), name, storage.length, storage.offset);
  }
  if (storage.length <= largestKept) {
    auto bytes = std::make_shared<std::string>(storage.length, '\0');
    file->read(storage.offset, bytes->data(), bytes->size());
    storage.buffer = std::move(bytes);
  }
  return storage;
}

}  // namespace graft
