#include "core/verify/check_options.h"

#include <absl/strings/ascii.h>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/named_inputs.h"
#include "core/io/arrays.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

using absl::StripAsciiWhitespace;

ValueId onlyInput(const Model& model, std::string_view given) {
  const std::vector<ValueId> inputs = inputsOf(model);
  if (inputs.empty()) fail("the model has no input for `{}`", given);
  if (inputs.size() > 1 && (model[inputs[0]].initializer || !model[inputs[1]].initializer))
    fail("say which input `{}` is for, as in `{}={}`; the model has {}", given, model[inputs[0]].name, given,
         namesOfInputs(model));
  return inputs[0];
}

}  // namespace

bool addDimension(CheckSettings& settings, const Model& model, const std::string& text) {
  const size_t sign = text.find_last_of("=:");
  if (sign == std::string::npos) fail("`{}` is not of the form NAME=N", text);
  const std::string name = text.substr(0, sign);
  settings.dims[name] = parseSize(text.substr(sign + 1), text);
  return contains(sizeNamesOf(model), name);
}

void addShapes(CheckSettings& settings, const Model& model, const std::string& text) {
  std::string_view rest = StripAsciiWhitespace(text);
  do {
    const ValueId input = takeInput(model, rest);
    if (const size_t sign = rest.find_last_of("=:"); !input && sign != std::string_view::npos)
      requireInput(model, rest.substr(0, sign));
    // The next input's name follows the last comma or space before its sign.
    const size_t nextSign = rest.find_first_of("=:");
    const size_t end =
        nextSign == std::string_view::npos ? rest.size() : std::min(rest.find_last_of(", ", nextSign), rest.size());
    settings.shapes[model[input ? input : onlyInput(model, text)].name] = parseSizes(rest.substr(0, end), text);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  } while (!rest.empty());
  checkSettings(model, settings);
}

DataOption parseDataOption(const Model& model, const std::string& text) {
  std::string_view rest = text;
  if (const ValueId input = takeInput(model, rest)) return {model[input].name, rest};
  const size_t sign = text.find('=');
  return sign == std::string::npos || stampOf(text) ? DataOption{"", text}
                                                    : DataOption{text.substr(0, sign), text.substr(sign + 1)};
}

void addData(CheckSettings& settings, const Model& model, const DataOption& data) {
  std::vector<ValueId> given;
  const auto use = [&](ValueId id, const StoredArray& array) {
    const Value& input = model[id];
    if (contains(given, id)) fail("{} has two arrays for the input `{}`", data.file.string(), input.name);
    given.push_back(id);
    settings.inputs[input.name] = fittedTo(input, array.tensor);
  };
  const ValueId named = data.input.empty() ? ValueId() : requireInput(model, data.input);
  const std::vector<StoredArray> arrays = loadArrays(data.file);
  const std::vector<ValueId> inputs = inputsOf(model);
  const auto ownerOf = [&](const StoredArray& array) {
    ValueId input = inputNamed(model, array.name);
    for (const ValueId other : inputs) {
      if (!input && !array.name.empty() && fileStemFor(model[other].name) == array.name) input = other;
    }
    return input || array.position.value_or(SIZE_MAX) >= inputs.size() ? input : inputs[*array.position];
  };
  const auto outputs =
      mapped(model[Model::mainGraph].outputs, [&](const Declaration& output) { return model[output.value].name; });
  if (arrays.size() == 1 && (named || !contains(outputs, arrays[0].name))) {
    use(named ? named : ownerOf(arrays[0]) ? ownerOf(arrays[0]) : onlyInput(model, data.file.string()), arrays[0]);
  } else if (named) {
    const auto found = std::ranges::find(arrays, named, ownerOf);
    if (found == arrays.end()) fail("{} has no array `{}`", data.file.string(), model[named].name);
    use(named, *found);
  } else {
    if (std::ranges::none_of(arrays, [&](const StoredArray& array) { return static_cast<bool>(ownerOf(array)); }))
      fail("no array in {} has the name of an input; the model has {}", data.file.string(), namesOfInputs(model));
    for (const StoredArray& array : arrays) {
      // Expected results are often kept in the same file. Any other stranger may be a misspelt input.
      if (ownerOf(array) || !contains(outputs, array.name))
        use(ownerOf(array) ? ownerOf(array) : requireInput(model, array.name), array);
    }
  }
  checkSettings(model, settings);
}

void saveInputs(const NamedTensors& inputs, const Path& folder) {
  saveArrays(
      mapped(inputs, [](const NamedTensor& input) { return StoredArray{.name = input.name, .tensor = input.tensor}; }),
      folder);
}

}  // namespace graft
