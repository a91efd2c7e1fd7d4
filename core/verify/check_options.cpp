#include "core/verify/check_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/arrays.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

using absl::StripAsciiWhitespace;

/// Those with a default come last.
std::vector<const Value*> inputsOf(const Model& model) {
  auto inputs = mapped(model[Model::mainGraph].inputs, [&](const Declaration& input) { return &model[input.value]; });
  std::erase_if(inputs, [](const Value* input) { return !input->isInput; });
  std::ranges::stable_partition(inputs, [](const Value* input) { return !input->initializer; });
  return inputs;
}

const Value* inputNamed(const Model& model, std::string_view name) {
  const std::vector<const Value*> inputs = inputsOf(model);
  const auto found = std::ranges::find(inputs, name, &Value::name);
  return found == inputs.end() ? nullptr : *found;
}

std::string namesOfInputs(const Model& model) { return joinWords(mapped(inputsOf(model), &Value::name), "and"); }

const Value& requireInput(const Model& model, std::string_view name) {
  const Value* input = inputNamed(model, name);
  if (!input) fail("the model has no input `{}`; it has {}", name, namesOfInputs(model));
  return *input;
}

const Value& onlyInput(const Model& model, std::string_view given) {
  const std::vector<const Value*> inputs = inputsOf(model);
  if (inputs.empty()) fail("the model has no input for `{}`", given);
  if (inputs.size() > 1 && (inputs[0]->initializer || !inputs[1]->initializer))
    fail("say which input `{}` is for, as in `{}={}`; the model has {}", given, inputs[0]->name, given,
         namesOfInputs(model));
  return *inputs[0];
}

/// Takes "NAME=" or "NAME:" off the front of `text`, if NAME is an input's. A name may itself hold both signs, so the
/// longest wins. It may stand in quotes, as trtexec has it.
const Value* takeInput(const Model& model, std::string_view& text) {
  const Value* found = nullptr;
  size_t length = 0;
  for (const Value* input : inputsOf(model)) {
    for (const std::string& name : {input->name, "'" + input->name + "'"}) {
      if (name.size() < length || !(text.starts_with(name + "=") || text.starts_with(name + ":"))) continue;
      found = input;
      length = name.size() + 1;
    }
  }
  text.remove_prefix(length);
  return found;
}

int64_t sizeOf(std::string_view word, std::string_view whole) {
  const int64_t size = parseInteger(StripAsciiWhitespace(word)).value_or(-1);
  if (size < 0) fail("`{}` in `{}` is not a size", word, whole);
  return size;
}

Sizes sizesOf(std::string_view list, std::string_view whole) {
  list = StripAsciiWhitespace(list);
  if (list.ends_with("],") || list.ends_with("),")) list.remove_suffix(1);
  if ((list.starts_with('[') && list.ends_with(']')) || (list.starts_with('(') && list.ends_with(')')))
    list = StripAsciiWhitespace(list.substr(1, list.size() - 2));
  if (list.size() > 1 && list.ends_with(',')) list.remove_suffix(1);
  if (list.empty()) return {};
  // As Graft itself prints them, too.
  const std::string_view separator = list.find("×") != std::string_view::npos ? "×" : contains(list, ',') ? "," : "x";
  const std::vector<std::string_view> words = absl::StrSplit(list, separator);
  return mapped(words, [&](std::string_view word) { return sizeOf(word, whole); });
}

TensorPtr fittedTo(const Value& input, const TensorPtr& data) {
  const DataType from = data->element();
  const DataType to = input.facts.type.element;
  if (from == to || !isPlain(from) || !isPlain(to) || isFloat(from) != isFloat(to)) return data;
  TensorPtr result = isFloat(to) ? Tensor::ofNumbers(to, data->sizes(), data->numbers())
                                 : Tensor::ofIntegers(to, data->sizes(), data->integers());
  const std::vector<double> given = data->numbers();
  const std::vector<double> kept = result->numbers();
  for (size_t i = 0; i < given.size(); ++i) {
    if (isFloat(to) ? std::isfinite(given[i]) != std::isfinite(kept[i]) : given[i] != kept[i])
      fail("the input `{}` is {}, which cannot hold the {} in its data", input.name, nameOf(to), numberText(given[i]));
  }
  return result;
}

}  // namespace

bool addDimension(CheckSettings& settings, const Model& model, const std::string& text) {
  const size_t sign = text.find_last_of("=:");
  if (sign == std::string::npos) fail("`{}` is not of the form NAME=N", text);
  const std::string name = text.substr(0, sign);
  settings.dims[name] = sizeOf(text.substr(sign + 1), text);
  return std::ranges::any_of(inputsOf(model), [&](const Value* input) {
    return input->facts.type.shape && contains(*input->facts.type.shape, Dim::named(name));
  });
}

void addShapes(CheckSettings& settings, const Model& model, const std::string& text) {
  std::string_view rest = StripAsciiWhitespace(text);
  do {
    const Value* input = takeInput(model, rest);
    if (const size_t sign = rest.find_last_of("=:"); !input && sign != std::string_view::npos)
      requireInput(model, rest.substr(0, sign));
    // The next input's name follows the last comma or space before its sign.
    const size_t nextSign = rest.find_first_of("=:");
    const size_t end =
        nextSign == std::string_view::npos ? rest.size() : std::min(rest.find_last_of(", ", nextSign), rest.size());
    settings.shapes[(input ? *input : onlyInput(model, text)).name] = sizesOf(rest.substr(0, end), text);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  } while (!rest.empty());
  checkSettings(model, settings);
}

DataOption parseDataOption(const Model& model, const std::string& text) {
  std::string_view rest = text;
  if (const Value* input = takeInput(model, rest)) return {input->name, rest};
  const size_t sign = text.find('=');
  return sign == std::string::npos || stampOf(text) ? DataOption{"", text}
                                                    : DataOption{text.substr(0, sign), text.substr(sign + 1)};
}

void addData(CheckSettings& settings, const Model& model, const DataOption& data) {
  std::vector<const Value*> given;
  const auto use = [&](const Value& input, const StoredArray& array) {
    if (contains(given, &input)) fail("{} has two arrays for the input `{}`", data.file.string(), input.name);
    given.push_back(&input);
    settings.inputs[input.name] = fittedTo(input, array.tensor);
  };
  const Value* named = data.input.empty() ? nullptr : &requireInput(model, data.input);
  const std::vector<StoredArray> arrays = loadArrays(data.file);
  const std::vector<const Value*> inputs = inputsOf(model);
  const auto ownerOf = [&](const StoredArray& array) {
    const Value* input = inputNamed(model, array.name);
    for (const Value* other : inputs) {
      if (!input && !array.name.empty() && fileStemFor(other->name) == array.name) input = other;
    }
    return input || array.position.value_or(SIZE_MAX) >= inputs.size() ? input : inputs[*array.position];
  };
  const auto outputs =
      mapped(model[Model::mainGraph].outputs, [&](const Declaration& output) { return model[output.value].name; });
  if (arrays.size() == 1 && (named || !contains(outputs, arrays[0].name))) {
    use(named ? *named : ownerOf(arrays[0]) ? *ownerOf(arrays[0]) : onlyInput(model, data.file.string()), arrays[0]);
  } else if (named) {
    const auto found = std::ranges::find(arrays, named, ownerOf);
    if (found == arrays.end()) fail("{} has no array `{}`", data.file.string(), named->name);
    use(*named, *found);
  } else {
    if (std::ranges::none_of(arrays, ownerOf))
      fail("no array in {} has the name of an input; the model has {}", data.file.string(), namesOfInputs(model));
    for (const StoredArray& array : arrays) {
      // Expected results are often kept in the same file. Any other stranger may be a misspelt input.
      if (ownerOf(array) || !contains(outputs, array.name))
        use(ownerOf(array) ? *ownerOf(array) : requireInput(model, array.name), array);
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
