#include "core/edits/named_inputs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace graft {

using absl::StripAsciiWhitespace;

std::vector<ValueId> inputsOf(const Model& model) {
  std::vector<ValueId> inputs = mapped(model[Model::mainGraph].inputs, &Declaration::value);
  std::erase_if(inputs, [&](ValueId id) { return !model[id].isInput; });
  std::ranges::stable_partition(inputs, [&](ValueId id) { return !model[id].initializer; });
  return inputs;
}

bool isNamed(const std::string& name, std::string_view given) {
  return name == given || (contains(given, '\\') && printable(name) == given);
}

ValueId inputNamed(const Model& model, std::string_view name) {
  for (const Declaration& input : model[Model::mainGraph].inputs) {
    if (model[input.value].isInput && isNamed(model[input.value].name, name)) return input.value;
  }
  return {};
}

ValueId requireInput(const Model& model, std::string_view name) {
  const ValueId input = inputNamed(model, name);
  if (!input) fail("the model has no input `{}`; it has {}", name, namesOfInputs(model));
  return input;
}

std::string namesOfInputs(const Model& model) {
  constexpr size_t mostListed = 12;
  std::vector<std::string> names = mapped(inputsOf(model), [&](ValueId id) { return model[id].name; });
  if (const size_t count = names.size(); count > mostListed) {
    names.resize(mostListed);
    names.back() = fmt::format("{} more", count - mostListed + 1);
  }
  return names.empty() ? "none" : joinWords(names, "and");
}

std::vector<std::string> sizeNamesOf(const Model& model) {
  std::vector<std::string> names;
  for (const ValueId id : inputsOf(model)) {
    for (const Dim size : model[id].facts.type.shape.value_or(Shape())) {
      if (size.isSymbolic() && !size.isAnonymous()) addOnce(names, size.text());
    }
  }
  return names;
}

std::optional<size_t> takeName(const std::vector<std::string>& names, std::string_view& text) {
  std::optional<size_t> found;
  size_t length = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    for (const std::string& name : {names[i], "'" + names[i] + "'", printable(names[i])}) {
      if (name.size() < length || !(text.starts_with(name + "=") || text.starts_with(name + ":"))) continue;
      found = i;
      length = name.size() + 1;
    }
  }
  text.remove_prefix(length);
  return found;
}

ValueId takeInput(const Model& model, std::string_view& text) {
  const std::vector<ValueId> inputs = inputsOf(model);
  const std::optional<size_t> index = takeName(mapped(inputs, [&](ValueId id) { return model[id].name; }), text);
  return index ? inputs[*index] : ValueId();
}

int64_t parseSize(std::string_view word, std::string_view whole) {
  const int64_t size = parseInteger(StripAsciiWhitespace(word)).value_or(-1);
  if (size < 0) fail("`{}` in `{}` is not a size", word, whole);
  return size;
}

Sizes parseSizes(std::string_view list, std::string_view whole, bool allowsOpen) {
  list = StripAsciiWhitespace(list);
  if (list.ends_with("],") || list.ends_with("),")) list.remove_suffix(1);
  if ((list.starts_with('[') && list.ends_with(']')) || (list.starts_with('(') && list.ends_with(')')))
    list = StripAsciiWhitespace(list.substr(1, list.size() - 2));
  if (list.size() > 1 && list.ends_with(',')) list.remove_suffix(1);
  if (list.empty()) return {};
  // As Graft itself prints them, too.
  const std::string_view separator = list.find("×") != std::string_view::npos ? "×" : contains(list, ',') ? "," : "x";
  const std::vector<std::string_view> words = absl::StrSplit(list, separator);
  return mapped(words, [&](std::string_view word) {
    return allowsOpen && oneOf(StripAsciiWhitespace(word), {"?", "-1"}) ? -1 : parseSize(word, whole);
  });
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

}  // namespace graft
