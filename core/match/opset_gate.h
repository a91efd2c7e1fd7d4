// A rewrite into an operator that the opset lacks is refused, unless all its operands are constants, so that it is
// computed and makes no node. Such a fusion has a site in every layer, and the gate rules those out at little cost.
#pragma once

#include <span>

#include "core/graph/model.h"
#include "core/rules/datum.h"
#include "core/rules/rule.h"

namespace graft {

class OpsetGate {
 public:
  /// An operand that is one of these names, whichever way its conditions go.
  struct NamedOperand {
    Op op;
    std::vector<int> slots;
    bool operator==(const NamedOperand&) const = default;
  };

  explicit OpsetGate(const Rule& rule);

  /// Of the standard domain. The other members speak of the last one that was set.
  void setOpset(int opset);
  /// The names that no match binds to anything but a constant.
  std::span<const int> constantSlots() const { return constantSlots_; }
  /// Whether the rewrite is sure to be refused with these names.
  bool refuses(const Model& model, std::span<const Datum> slots) const;

 private:
  const Rule& rule_;
  /// Those of the operators that the root's new value needs in every case.
  std::vector<NamedOperand> needed_;
  /// The part of them whose operator the opset lacks.
  std::vector<NamedOperand> lacking_;
  std::vector<int> constantSlots_;
  int opset_ = 0;
};

}  // namespace graft
