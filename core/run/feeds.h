// The inputs of a single run: the user's data and sizes, and what the checks would generate for the rest.
#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// Calls `attempt` with one feed after another, until it throws no Error. If it always does, throws the first, with the
/// inputs in its message.
void tryFeeds(const Model& model, const CheckSettings& settings,
              const std::function<void(const NamedTensors&)>& attempt);

/// Whether those feeds have sizes that neither the model nor the settings give.
bool guessesSizes(const Model& model, const CheckSettings& settings);

/// Pairs the inputs of two models: by name, and the others in their order if they are as many.
std::vector<std::pair<ValueId, ValueId>> pairInputs(const Model& model, const Model& other);
/// The same for their outputs.
std::vector<std::pair<ValueId, ValueId>> pairOutputs(const Model& model, const Model& other);

/// Adds the sizes that `model` leaves open and `other` fixes, so that one feed can serve both.
CheckSettings withSizesOf(const Model& other, const Model& model, CheckSettings settings);
/// The data of `model`'s feed, as far as `other` takes it. The rest is generated.
NamedTensors feedFor(const Model& other, const Model& model, const NamedTensors& feed, const CheckSettings& settings);

/// The same numbers in another plain type.
TensorPtr converted(const TensorPtr& tensor, DataType type);

/// The sizes that a model's values have on one feed, as far as inference tells them.
class RunSizes {
 public:
  RunSizes(const Model& model, const NamedTensors& feed);
  /// Nothing for an omitted value too.
  std::optional<Sizes> of(ValueId value) const;

 private:
  const Model& model_;
  std::map<std::string, int64_t> symbols_;
};

}  // namespace graft
