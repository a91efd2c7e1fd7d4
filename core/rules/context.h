// What an expression can see and do, and the operations on data that both the evaluator and the helpers need.
#pragma once

#include <optional>

#include "core/graph/model.h"
#include "core/rules/datum.h"
#include "core/rules/diagnostic.h"

namespace graft {

/// An operator call in an expression, with its arguments evaluated.
struct OperatorCall {
  Op op;
  Span span;
  std::vector<Datum> inputs;
  std::vector<Keywords::Entry> keywords;
  /// For each output, whether it is wanted. Empty where the call stands for one value.
  std::vector<bool> outputs;
  bool keep = false;
};

/// Describes new values. Nothing is made until a rewrite is committed.
class Planner {
 public:
  Planner() = default;
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;
  virtual ~Planner() = default;

  /// A Planned, a list of them, or Unproven.
  virtual Datum plan(OperatorCall call) = 0;
  virtual const Facts& factsOf(Planned value) const = 0;
  virtual bool isConstant(Planned value) const = 0;
  /// Computes it. Null where it is not constant or cannot be computed.
  virtual TensorPtr constantOf(Planned value) = 0;
  /// Gives the node that makes it a name, or with a key an entry of metadata.
  virtual void label(Planned value, const std::optional<std::string>& key, const std::string& text) = 0;
  /// The value of the model that it has been assigned to, if any.
  virtual ValueId replacedBy(Planned value) const = 0;
};

/// Longer lists are unproven.
constexpr int64_t longestList = 1'000'000;

/// The place in a model at which expressions are evaluated.
struct Context {
  const Model& model;
  GraphId graph;
  /// Null while a pattern is being matched.
  Planner* planner = nullptr;

  /// Null for what is no tensor.
  const Facts* factsOf(const Datum& value) const;
  TensorPtr constantOf(const Datum& value) const;

  /// A tensor's elements as a flat list; a list as it is; a number as a list of one. Or Unproven.
  Datum elements(const Datum& value) const;
  /// The number in a tensor or list of one element; a number as it is. Or Unproven.
  Datum item(const Datum& value) const;
  /// A list of sizes, or Unproven.
  Datum shape(const Datum& value) const;

  // These give a bool or Unproven.
  Datum truth(const Datum& value) const;
  Datum equal(const Datum& a, const Datum& b) const;
  Datum less(const Datum& a, const Datum& b) const;
  Datum arithmetic(std::string_view sign, const Datum& a, const Datum& b) const;

  /// A short description, for messages.
  std::string describe(const Datum& value) const;
  /// Unproven because `what` is not known of `value`, saying where in the model the gap begins.
  Datum unknown(std::string_view what, const Datum& value) const;
};

/// A bool, integer or symbolic size as a Dim.
std::optional<Dim> asDim(const Datum& value);
std::optional<int64_t> asInteger(const Datum& value);
std::optional<double> asReal(const Datum& value);

bool isTrue(const Datum& value);
bool isFalse(const Datum& value);
Datum negated(const Datum& truth);

/// Three-valued `and` and `or` over a sequence of truths.
class Verdict {
 public:
  /// `decisive` is the truth that settles it: false for `and`.
  explicit Verdict(bool decisive) : decisive_(decisive), result_(!decisive) {}
  /// Returns whether it is settled.
  bool add(const Datum& truth);
  const Datum& result() const { return result_; }

 private:
  bool decisive_;
  Datum result_;
};

}  // namespace graft
