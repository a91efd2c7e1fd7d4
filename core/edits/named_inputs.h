// A model's inputs and their sizes, as users name and write them.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// Those with a default come last.
std::vector<ValueId> inputsOf(const Model& model);
/// Whether `given` is this name, as it is or in its printable() form.
bool isNamed(const std::string& name, std::string_view given);
/// Empty if there is none.
ValueId inputNamed(const Model& model, std::string_view name);
ValueId requireInput(const Model& model, std::string_view name);
/// "a, b and c", or the first few.
std::string namesOfInputs(const Model& model);
/// The names of the inputs' dynamic sizes, each once.
std::vector<std::string> sizeNamesOf(const Model& model);

/// Takes "NAME=" or "NAME:" off the front of `text`, if NAME is one of `names`, and returns its index. A name may
/// itself hold both signs, so the longest wins. It may stand in quotes, as trtexec has it.
std::optional<size_t> takeName(const std::vector<std::string>& names, std::string_view& text);
/// The same for the name of an input.
ValueId takeInput(const Model& model, std::string_view& text);

/// Errors quote `whole`.
int64_t parseSize(std::string_view word, std::string_view whole);
/// "1,3,4", "1x3x4" or "[1, 3, 4]". With `allowsOpen`, "?" and "-1" give -1.
Sizes parseSizes(std::string_view list, std::string_view whole, bool allowsOpen = false);

/// `data` in the input's type, if both are floats or both are not. Floats are rounded, and whole numbers must fit.
TensorPtr fittedTo(const Value& input, const TensorPtr& data);

}  // namespace graft
