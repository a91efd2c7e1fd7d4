#include "core/ops/scales.h"

#include "core/ops/contents.h"

namespace graft {

std::optional<std::vector<double>> scalesOf(const Call& call) {
  const Operand* operand = call.form->find("scales");
  if (!operand) return std::nullopt;
  const Reading reading = call.read(*operand);
  const TensorPtr tensor = reading.source == Reading::Source::Input ? knownTensorOf(call.inputs[reading.slot])
                                                                    : constantOf(Attribute::of({}, reading.content));
  return tensor && isPlain(tensor->element()) ? std::optional(tensor->numbers()) : std::nullopt;
}

}  // namespace graft
