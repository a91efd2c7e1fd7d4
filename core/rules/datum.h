// The values that names are bound to and that expressions compute.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/graph/attribute.h"
#include "core/graph/op.h"

namespace graft {

struct Datum;

struct None {};

/// Stands for a value that cannot be told.
struct Unproven {
  std::shared_ptr<const std::string> why;
  /// It is unknown only because of a difference that has been reported already.
  bool knockOn = false;
};

/// A value that a rewrite describes but has not made.
struct Planned {
  uint32_t index = 0;
};

struct List {
  std::shared_ptr<const std::vector<Datum>> items;
  /// Compares with numbers as its length: both `users(x) == 1` and `len(users(x)) == 1` read naturally.
  bool counts = false;
};

using Text = std::shared_ptr<const std::string>;

/// What `**rest` binds: operands by their newest name.
struct Keywords {
  struct Entry;
  std::shared_ptr<const std::vector<Entry>> entries;
};

/// An attribute that is passed on as it is.
using AttributePtr = std::shared_ptr<const Attribute>;

/// The first alternative means "not bound yet". A Dim is never a known one: those are int64_t.
struct Datum : std::variant<std::monostate, None, bool, int64_t, double, Text, List, ValueId, TensorPtr, Planned, Dim,
                            DataType, Op, Keywords, AttributePtr, Unproven> {
  using variant::variant;

  template <class T>
  const T* get() const {
    return std::get_if<T>(this);
  }
  template <class T>
  bool is() const {
    return std::holds_alternative<T>(*this);
  }
  bool isBound() const { return index() != 0; }
  /// A graph's value, a planned one, or a constant that an old opset spells as an attribute.
  bool isTensor() const { return is<ValueId>() || is<Planned>() || is<TensorPtr>(); }
};

struct Keywords::Entry {
  std::string name;
  Datum value;
  /// It may be dropped where the new operator has no such operand.
  bool isDefault = false;
};

Datum makeList(std::vector<Datum> items);
Datum makeList(const Sizes& integers);
Datum makeList(const Shape& shape);
Datum makeText(std::string text);
Datum makeSize(Dim size);
Datum unproven(std::string why);
/// None for a content that expressions cannot look into.
Datum fromContent(const Attribute::Content& content);

}  // namespace graft
