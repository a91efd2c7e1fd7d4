// The protobuf wire format, read and written in place.
// libprotobuf would hold every weight in memory, and stops at 2 GB.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/error.h"
#include "core/graph/tensor.h"

namespace graft::wire {

/// The bytes are not a valid encoding.
struct Malformed : Error {
  using Error::Error;
};

struct Range {
  uint64_t begin = 0, end = 0;
  uint64_t size() const { return end - begin; }
};

enum class Kind : uint8_t { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 };

struct Field {
  uint32_t number = 0;
  Kind kind = Kind::Varint;
  /// The value of a varint.
  int64_t integer = 0;
  /// Without and with the tag and length.
  Range payload, whole;
};

/// Reads a file or a buffer through a small window, so that what is skipped is never read.
class Reader {
 public:
  explicit Reader(std::shared_ptr<const InputFile> file);
  explicit Reader(std::string bytes);

  Range all() const { return {0, size_}; }
  /// Null for a buffer.
  const std::shared_ptr<const InputFile>& file() const { return file_; }

  /// Calls `visit` for each field of the message in `range`.
  template <class Visit>
  void forEach(Range range, Visit visit) {
    while (range.begin < range.end) visit(nextField(range));
  }

  /// The same for a message in several parts, which protobuf reads as one.
  template <class Visit>
  void forEach(std::span<const Range> parts, Visit visit) {
    for (const Range part : parts) forEach(part, std::ref(visit));
  }

  /// Valid until the next call.
  std::string_view view(Range range);
  std::string string(const Field& field) { return std::string(view(field.payload)); }
  void keep(const Field& field, std::string& extra) { extra += view(field.whole); }
  /// A repeated field may come packed, or one element at a time.
  void appendIntegers(const Field& field, std::vector<int64_t>& target);
  void appendFloats(const Field& field, std::vector<float>& target);

 private:
  Field nextField(Range& rest);
  uint64_t varint(Range& rest);

  std::shared_ptr<const InputFile> file_;
  uint64_t size_;
  std::string window_;
  uint64_t windowStart_ = 0;
};

/// A message being written. Large tensors are only referred to, and are read when the message is emitted. A long
/// message lies in pieces, which the messages around it share.
class Writer {
 public:
  void integer(uint32_t number, int64_t value);
  void real(uint32_t number, float value);
  void string(uint32_t number, std::string_view value);
  void stringIfAny(uint32_t number, std::string_view value);
  void message(uint32_t number, const Writer& child);
  void tensorData(uint32_t number, const TensorPtr& tensor);
  /// Fields that are already encoded.
  void raw(std::string_view encoded) { bytes_ += encoded; }

  uint64_t size() const { return piecesSize_ + bytes_.size(); }
  void emit(const std::function<void(std::string_view)>& sink) const;
  std::string toString() const;

 private:
  void varint(uint64_t value);
  void tag(uint32_t number, Kind kind);
  void endPiece();

  std::vector<std::variant<Bytes, TensorPtr>> pieces_;
  uint64_t piecesSize_ = 0;
  /// What follows the pieces.
  std::string bytes_;
};

/// Passes a tensor's data to `sink` in pieces of bounded size.
void streamTensor(const Tensor& tensor, const std::function<void(std::string_view)>& sink);

}  // namespace graft::wire
