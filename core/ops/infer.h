#pragma once

#include "core/graph/size_kind.h"
#include "core/ops/call.h"

namespace graft {

struct Inferred {
  /// One for each output. A size that cannot be told is unknown, not yet a fresh symbol.
  std::vector<Facts> outputs;
  /// Set where the inputs provably do not suit the operator.
  std::string error;
};

/// The types, shapes and elements of a call's outputs: by Graft's own symbolic rules, or else by ONNX's.
/// Calls with bodies, and unknown operators, give nothing.
Inferred infer(const Call& call);

/// Gives each unknown size a fresh symbol, so that it is known to equal itself downstream.
void nameUnknownSizes(Facts& facts, SizeKind kind);
/// The same for an output of `call`.
void nameUnknownSizes(Facts& facts, const Call& call);

// The parts of infer(). They need a call that fits its schema, and throw Error where the inputs do not suit it.

/// Types and shapes. False where Graft has no rule of its own for the operator.
bool inferSymbolically(const Call& call, std::vector<Facts>& outputs);
/// The elements of small outputs, whose types and shapes are already set.
void inferContents(const Call& call, std::vector<Facts>& outputs);
void inferWithOnnx(const Call& call, std::vector<Facts>& outputs);
/// Takes from what ONNX inferred the sizes that the specification or ONNX Runtime contradicts.
void forgetDisputedSizes(const Call& call, std::vector<Facts>& outputs);
/// Fills in the sizes that ONNX leaves open although they follow from symbolic ones.
void completeSizes(const Call& call, std::vector<Facts>& outputs);
/// For the operators of runtimeSchemas().
void inferRuntimeOperator(const Call& call, std::vector<Facts>& outputs);

/// The first index and the number of elements that a Slice takes from an axis of a known size.
std::pair<int64_t, int64_t> sliceBounds(int64_t size, int64_t start, int64_t end, int64_t step);

}  // namespace graft
