// An operator with its operands, whether it stands in a graph or is only planned, and how to read those operands
// whatever the opset's spelling.
#pragma once

#include <span>

#include "core/graph/model.h"
#include "core/ops/form.h"

namespace graft {

struct Input {
  /// Null for an omitted input.
  const Facts* facts = nullptr;
  TensorPtr constant;
  /// Lets the maker of a call recognise the input after respelling. A literal made on the way has none.
  uint32_t handle = noHandle;

  static constexpr uint32_t noHandle = UINT32_MAX;
  static Input of(TensorPtr tensor);
  explicit operator bool() const { return facts != nullptr; }
};

/// An operand's value, as the node gives it or as the specification defaults it.
struct Reading {
  enum class Source : uint8_t { Absent, Input, Attribute, Default, Unproven };
  Source source = Source::Absent;
  /// For Input.
  int slot = -1;
  /// For Attribute and Default.
  Attribute::Content content;
  /// For Unproven.
  std::string why;
};

/// It refers to facts and attributes that others own, and must not outlive them.
class Call {
 public:
  Call() = default;
  /// Inputs get their value's index as a handle.
  Call(const Model& model, NodeId node);
  Call(Op op, int opset, std::vector<Input> inputs, std::vector<Attribute> attributes, size_t outputCount);

  Op op;
  int opset = 0;
  /// Null for an unknown operator.
  const Form* form = nullptr;
  std::vector<Input> inputs;
  std::span<const Attribute> attributes;
  size_t outputCount = 0;

  const Input& input(size_t slot) const { return slot < inputs.size() ? inputs[slot] : omitted; }
  const Type& type(size_t slot) const { return input(slot) ? input(slot).facts->type : unknown; }
  const Attribute* attribute(std::string_view name) const;
  /// Whether an attribute comes from the caller of a function.
  bool hasReference() const;

  // The rest needs a form.
  Reading read(const Operand& operand) const;
  bool isGiven(const Operand& operand) const;
  bool isGiven(std::string_view name) const;
  /// Whether leaving the operand out would mean the same in the newest opset.
  bool isDefault(const Operand& operand) const;

  /// An operand's elements, given or defaulted; nothing where it is absent or computed at run time.
  std::optional<std::vector<Dim>> dims(std::string_view name) const;
  /// The same where all are numbers. Axes come out positive where the rank is known.
  std::optional<Sizes> integers(std::string_view name) const;
  std::optional<int64_t> integer(std::string_view name) const;
  std::string text(std::string_view name) const;

  /// Axes in their positive form where the rank is known, and sorted where their order means nothing.
  Sizes normalisedAxes(Sizes axes) const;
  /// An attribute's content as the tensor that the newest opset takes in its place.
  TensorPtr tensorFor(const Operand& operand, const Attribute::Content& content) const;
  /// Why this call does not mean what the newest operator of its name would; empty if it does.
  std::string changedMeaning() const;

 private:
  static constinit const Input omitted;
  static constinit const Type unknown;

  std::shared_ptr<const std::vector<Attribute>> owned_;
};

/// The integers of an Int or Ints content.
std::optional<Sizes> integersOf(const Attribute::Content& content);

}  // namespace graft
