#include "core/replacement/operator_call.h"

#include "core/base/algorithm.h"

namespace graft {

OperatorCall operatorCallOf(const Call& newest, std::vector<bool> outputs) {
  const auto datumOf = [](const Input& input) {
    if (!input) return Datum(None{});
    return input.handle == Input::noHandle ? Datum(input.constant) : Datum(ValueId{input.handle});
  };
  const auto entryOf = [](const Attribute& item) {
    return Keywords::Entry{item.name, std::make_shared<const Attribute>(item)};
  };
  return {newest.op, {}, mapped(newest.inputs, datumOf), mapped(newest.attributes, entryOf), std::move(outputs)};
}

}  // namespace graft
