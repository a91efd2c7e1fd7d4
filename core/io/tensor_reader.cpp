#include "core/io/tensor_reader.h"

#include <utility>

#include "core/base/algorithm.h"
#include "core/base/text.h"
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

}  // namespace

std::string withAdviceToMend(std::string_view fault) {
  return fmt::format("{}; mend it with the tool that wrote it, or export it again", fault);
}

TensorPtr TensorReader::read(std::span<const wire::Range> parts) {
  int64_t typeNumber = 0;
  Sizes sizes;
  Tensor::Origin origin;
  bool isExternal = false;
  std::vector<std::string> strings;
  std::vector<wire::Field> pieces;
  Entries entries;
  reader_.forEach(parts, [&](const wire::Field& f) {
    using namespace field::tensor;
    switch (f.number) {
      case dims: reader_.appendIntegers(f, sizes); break;
      case dataType: typeNumber = f.integer; break;
      case name: origin.name = reader_.string(f); break;
      case stringData: strings.push_back(reader_.string(f)); break;
      case externalData: {
        auto [key, value] = decodeEntry(reader_, f.payload);
        entries[key] = std::move(value);
        break;
      }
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

  const auto about = [&](std::string_view fault) {
    return withAdviceToMend(fmt::format("the tensor `{}` {}", origin.name, fault));
  };
  constexpr int64_t mostElements = INT64_MAX / 256;
  const int64_t count = elementCount(sizes).value_or(INT64_MAX);
  if (count > mostElements) fail("{}", about("has a size that is negative or too large"));
  if (!std::in_range<uint8_t>(typeNumber)) fail("{}", about("has no valid element type"));
  const auto type = static_cast<DataType>(typeNumber);
  const uint64_t length = (count * bitsOf(type) + 7) / 8;
  const size_t earlierFaults = faults_.size();

  Tensor::Storage storage;
  if (isExternal) {
    storage = external(entries, origin.name, length);
  } else if (std::ranges::all_of(pieces, [&](const wire::Field& piece) { return mayHold(piece, type); })) {
    storage = embedded(std::move(pieces), type);
  } else {
    storage.fault =
        addFault(about(fmt::format("is {}, but keeps its data in the field of another type", nameOf(type))));
  }
  if (!storage.fault && type == DataType::String && std::ssize(strings) != count)
    storage.fault = addFault(about(fmt::format("holds {} strings, but its shape needs {}", strings.size(), count)));
  if (!storage.fault && bitsOf(type) != 0 && storage.length != length) {
    storage.fault = addFault(about(fmt::format(
        "has data of the wrong length: {} bytes, where its type and shape need {}", storage.length, length)));
  }
  storage.strings = std::move(strings);
  if (storage.fault) storage = {.length = length, .fault = storage.fault};
  TensorPtr tensor = std::make_shared<Tensor>(type, std::move(sizes), std::move(storage), std::move(origin));
  if (faults_.size() > earlierFaults) faults_.back().second = tensor;
  return tensor;
}

std::string TensorReader::selfContained(wire::Range range) {
  const TensorPtr tensor = dataFileOf(reader_, range).empty() ? nullptr : read(range);
  if (!tensor || !tensor->hasData()) return std::string(reader_.view(range));
  wire::Writer out;
  reader_.forEach(range, [&](const wire::Field& f) {
    using namespace field::tensor;
    if (f.number != externalData && f.number != dataLocation && f.number != rawData) out.raw(reader_.view(f.whole));
  });
  out.tensorData(field::tensor::rawData, tensor);
  return out.toString();
}

std::string dataFileOf(wire::Reader& reader, wire::Range tensor) {
  std::string location;
  bool isExternal = false;
  reader.forEach(tensor, [&](const wire::Field& f) {
    if (f.number == field::tensor::dataLocation) isExternal = f.integer == 1;
    if (f.number != field::tensor::externalData) return;
    if (auto [key, value] = decodeEntry(reader, f.payload); key == "location") location = std::move(value);
  });
  return isExternal ? location : "";
}

std::vector<std::shared_ptr<const InputFile>> TensorReader::dataFiles() const {
  auto files = mapped(dataFiles_, [](const auto& entry) { return entry.second.file; });
  std::erase(files, nullptr);
  return files;
}

Bytes TensorReader::addFault(std::string message, const Path& missingFile) {
  faults_.emplace_back(ModelFault{.message = message, .missingFile = missingFile.string()}, nullptr);
  return std::make_shared<const std::string>(std::move(message));
}

Tensor::Storage TensorReader::embedded(std::vector<wire::Field> pieces, DataType type) {
  // Raw data is no list: the last one counts, and runtimes then ignore the typed fields.
  const auto isRaw = [](const wire::Field& piece) {
    return piece.number == field::tensor::rawData && piece.payload.size() > 0;
  };
  if (const auto raw = std::find_if(pieces.rbegin(), pieces.rend(), isRaw); raw != pieces.rend()) pieces = {*raw};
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

TensorReader::DataFile& TensorReader::open(const Path& location) {
  constexpr size_t mostDescriptors = 32;
  const auto [entry, isNew] = dataFiles_.try_emplace(location);
  DataFile& data = entry->second;
  if (!isNew) return data;
  const Path path = folder_ / location;
  if (!stampOf(path)) {
    data.fault = addFault(
        fmt::format("its weights are in {}, which is missing; put that file beside the model", location.string()),
        path);
    return data;
  }
  try {
    using enum InputFile::HeldBy;
    data.file = std::make_shared<InputFile>(path, dataFiles_.size() <= mostDescriptors ? Descriptor : Mapping);
  } catch (const Error& error) {
    data.fault = addFault(error.what());
  }
  return data;
}

Tensor::Storage TensorReader::external(const Entries& entries, const std::string& name, uint64_t length) {
  const auto entry = entries.find("location");
  if (entry == entries.end())
    return {.fault =
                addFault(withAdviceToMend(fmt::format("the tensor `{}` has external data but names no file", name)))};
  // The name is judged as it is written, not as it resolves: a Hugging Face cache links each file to another folder.
  const Path location = Path(entry->second).lexically_normal();
  if (location.is_absolute() || contains(location, "..") || contains(entry->second, '\0')) {
    Bytes& fault = dataFiles_[location].fault;
    if (!fault) {
      fault = addFault(fmt::format(
          "the tensor `{}` names the data file {}, which is outside the model's folder; Graft follows no such name, so "
          "save the model again with its data beside it",
          name, entry->second));
    }
    return {.fault = fault};
  }
  DataFile& data = open(location);
  const std::shared_ptr<const InputFile>& file = data.file;
  if (!file) return {.fault = data.fault};
  Tensor::Storage storage{.file = file};
  for (const auto& [key, target] : {std::pair("offset", &storage.offset), {"length", &storage.length}}) {
    const auto given = entries.find(key);
    const int64_t number = given == entries.end() ? 0 : parseInteger(given->second).value_or(-1);
    if (number < 0) {
      return {.fault = addFault(withAdviceToMend(fmt::format(
                  R"(the data of `{}` has the {} "{}", which is not a number of bytes)", name, key, given->second)))};
    }
    *target = number;
  }
  if (storage.length == 0) storage.length = length;
  if (storage.offset > file->size() || storage.length > file->size() - storage.offset) {
    if (!data.fault) {
      data.fault =
          addFault(fmt::format("the data file {} is too short: it has {} bytes, and `{}` needs {} from byte {} on; "
                               "download or export it again",
                               location.string(), file->size(), name, storage.length, storage.offset));
    }
    return {.fault = data.fault};
  }
  if (storage.length <= largestKept) {
    auto bytes = std::make_shared<std::string>(storage.length, '\0');
    file->read(storage.offset, bytes->data(), bytes->size());
    storage.buffer = std::move(bytes);
  }
  return storage;
}

}  // namespace graft
