#include "core/io/wire.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/base/algorithm.h"
#include "core/base/file.h"

namespace graft::wire {

Reader::Reader(std::shared_ptr<const InputFile> file) : file_(std::move(file)), size_(file_->size()) {}

Reader::Reader(std::string bytes) : size_(bytes.size()), window_(std::move(bytes)) {}

std::string_view Reader::view(Range range) {
  if (range.begin < windowStart_ || range.end > windowStart_ + window_.size()) {
    constexpr uint64_t windowSize = 64U << 10U;
    windowStart_ = range.begin;
    window_.resize(std::max(range.size(), std::min(windowSize, size_ - range.begin)));
    file_->read(windowStart_, window_.data(), window_.size());
  }
  return {window_.data() + (range.begin - windowStart_), range.size()};
}

uint64_t Reader::varint(Range& rest) {
  if (const uint64_t at = rest.begin - windowStart_; at < window_.size() && rest.size() > 0) {
    if (const auto byte = static_cast<uint8_t>(window_[at]); byte < 0x80) {
      ++rest.begin;
      return byte;
    }
  }
  constexpr uint64_t longest = 10;
  const std::string_view bytes = view({rest.begin, std::min(rest.end, rest.begin + longest)});
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    value |= uint64_t{byte & 0x7FU} << (7 * i);
    if (byte < 0x80) {
      rest.begin += i + 1;
      return value;
    }
  }
  throw Malformed(rest.end == size_ && bytes.size() < longest ? "it ends in the middle of a number"
                                                              : fmt::format("byte {} starts no number", rest.begin));
}

Field Reader::nextField(Range& rest) {
  const uint64_t start = rest.begin;
  // Most fields are short strings and messages, with a byte each for the tag and the length.
  if (const uint64_t at = start - windowStart_; at < window_.size() && at + 1 < window_.size()) {
    const auto tag = static_cast<uint8_t>(window_[at]);
    const auto length = static_cast<uint8_t>(window_[at + 1]);
    if ((tag & 0x87U) == 2 && tag > 7 && length < 0x80 && length + 2U <= rest.size()) {
      rest.begin += length + 2U;
      return {static_cast<uint32_t>(tag >> 3U), Kind::Delimited, 0, {start + 2, rest.begin}, {start, rest.begin}};
    }
  }
  const uint64_t tag = varint(rest);
  Field field{.number = static_cast<uint32_t>(tag >> 3U), .payload = {rest.begin, rest.begin}};
  uint64_t length = 0;
  switch (field.number == 0 ? UINT64_MAX : tag & 7U) {
    case 0: field.integer = static_cast<int64_t>(varint(rest)); break;
    case 1: length = 8; break;
    case 2:
      length = varint(rest);
      field.payload.begin = rest.begin;
      break;
    case 5: length = 4; break;
    default: throw Malformed(fmt::format("byte {} starts no field", start));
  }
  if (length > rest.size()) {
    throw Malformed(rest.end == size_ ? fmt::format("it lacks at least {} bytes at its end", length - rest.size())
                                      : fmt::format("the field at byte {} is longer than its message", start));
  }
  field.kind = static_cast<Kind>(tag & 7U);
  rest.begin += length;
  field.payload.end = rest.begin;
  field.whole = {start, rest.begin};
  return field;
}

void Reader::appendIntegers(const Field& field, std::vector<int64_t>& target) {
  for (Range rest = field.payload; rest.size() > 0;) target.push_back(static_cast<int64_t>(varint(rest)));
}

void Reader::appendFloats(const Field& field, std::vector<float>& target) {
  const std::string_view bytes = view(field.payload);
  for (size_t i = 0; i + sizeof(float) <= bytes.size(); i += sizeof(float)) {
    std::memcpy(&target.emplace_back(), bytes.data() + i, sizeof(float));
  }
}

void Writer::varint(uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes_ += static_cast<char>(value | 0x80U);
  bytes_ += static_cast<char>(value);
}

void Writer::tag(uint32_t number, Kind kind) {
  constexpr size_t usualMessage = 240;
  if (bytes_.empty()) bytes_.reserve(usualMessage);
  varint(number << 3U | static_cast<uint32_t>(kind));
}

void Writer::integer(uint32_t number, int64_t value) {
  tag(number, Kind::Varint);
  varint(static_cast<uint64_t>(value));
}

void Writer::real(uint32_t number, float value) {
  tag(number, Kind::Fixed32);
  const auto bits = std::bit_cast<std::array<char, sizeof value>>(value);
  bytes_.append(bits.data(), bits.size());
}

void Writer::string(uint32_t number, std::string_view value) {
  tag(number, Kind::Delimited);
  varint(value.size());
  bytes_ += value;
}

void Writer::stringIfAny(uint32_t number, std::string_view value) {
  if (!value.empty()) string(number, value);
}

void Writer::endPiece() {
  piecesSize_ += bytes_.size();
  pieces_.emplace_back(std::make_shared<const std::string>(std::exchange(bytes_, {})));
}

void Writer::message(uint32_t number, const Writer& child) {
  tag(number, Kind::Delimited);
  varint(child.size());
  if (!child.pieces_.empty()) {
    endPiece();
    append(pieces_, child.pieces_);
    piecesSize_ += child.piecesSize_;
  }
  bytes_ += child.bytes_;
  // OutputFile writes a run of such pieces without copying them, and most still fit a block of 64 kB.
  constexpr size_t longPiece = 48U << 10U;
  if (bytes_.size() > longPiece) endPiece();
}

void Writer::tensorData(uint32_t number, const TensorPtr& tensor) {
  constexpr uint64_t largestCopied = 256;
  if (tensor->byteSize() <= largestCopied) {
    string(number, *tensor->bytes());
    return;
  }
  tag(number, Kind::Delimited);
  varint(tensor->byteSize());
  endPiece();
  pieces_.emplace_back(tensor);
  piecesSize_ += tensor->byteSize();
}

void Writer::emit(const std::function<void(std::string_view)>& sink) const {
  for (const auto& piece : pieces_) {
    std::visit(Overloaded{[&](const Bytes& bytes) { sink(*bytes); },
                          [&](const TensorPtr& tensor) { streamTensor(*tensor, sink); }},
               piece);
  }
  sink(bytes_);
}

std::string Writer::toString() const {
  std::string result;
  result.reserve(size());
  emit([&](std::string_view piece) { result += piece; });
  return result;
}

void streamTensor(const Tensor& tensor, const std::function<void(std::string_view)>& sink) {
  constexpr uint64_t pieceSize = 4U << 20U;
  std::string piece;
  for (uint64_t offset = 0; offset < tensor.byteSize(); offset += pieceSize) {
    piece.resize(std::min(pieceSize, tensor.byteSize() - offset));
    tensor.read(offset, piece.data(), piece.size());
    sink(piece);
  }
}

}  // namespace graft::wire
