#include "core/edits/edit_options.h"

#include <absl/strings/ascii.h>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/named_inputs.h"
#include "core/io/arrays.h"

namespace graft {
namespace {

using absl::StripAsciiWhitespace;

std::vector<std::string> namesOf(const Model& model, const std::vector<ValueId>& values) {
  return mapped(values, [&](ValueId id) { return model[id].name; });
}

/// One "NAME=VALUE", or "NAME:VALUE".
struct Item {
  std::string_view text;
  /// Nothing where it starts with none of the names. The value is then the whole text.
  std::optional<size_t> name;
  std::string_view value;

  /// What was most likely meant for a name.
  std::string_view writtenName() const { return text.substr(0, text.find('=')); }
};

/// A text may hold several items, with a comma before each further name.
std::vector<Item> itemsOf(const std::vector<std::string>& names, const std::vector<std::string>& texts) {
  std::vector<Item> items;
  for (const std::string& text : texts) {
    for (std::string_view rest = text;;) {
      std::string_view value = rest;
      const std::optional<size_t> name = takeName(names, value);
      size_t comma = value.find(',');
      for (; comma != std::string_view::npos; comma = value.find(',', comma + 1)) {
        if (std::string_view next = StripAsciiWhitespace(value.substr(comma + 1)); takeName(names, next)) break;
      }
      const size_t length = std::min(comma, value.size());
      items.push_back({rest.substr(0, rest.size() - value.size() + length), name, value.substr(0, length)});
      if (length == value.size()) break;
      rest = StripAsciiWhitespace(value.substr(comma + 1));
    }
  }
  return items;
}

int64_t parseAxis(std::string_view word, std::string_view whole) {
  const std::optional<int64_t> axis = parseInteger(StripAsciiWhitespace(word));
  if (!axis) fail("`{}` in `{}` is not the number of an axis", word, whole);
  return *axis;
}

/// "1,3,?,?", or "0=1" for one axis.
Sizes shapeIn(const Item& item, const Value& input) {
  const size_t sign = item.value.find('=');
  if (sign == std::string_view::npos) return parseSizes(item.value, item.text, true);
  const int64_t rank = input.facts.type.rank().value_or(0);
  const int64_t axis = parseAxis(item.value.substr(0, sign), item.text);
  if (axis < -rank || axis >= rank) fail("the input `{}` has no axis {}", input.name, axis);
  Sizes sizes(rank, FixSizes::open);
  sizes[axis < 0 ? axis + rank : axis] = parseSize(item.value.substr(sign + 1), item.text);
  return sizes;
}

TensorPtr arrayIn(const Path& file, const std::string& input) {
  const std::vector<StoredArray> arrays = loadArrays(file);
  for (const StoredArray& array : arrays) {
    if (arrays.size() == 1 || array.name == input || array.name == fileStemFor(input)) return array.tensor;
  }
  fail("{} has no array `{}`", file.string(), input);
}

/// Moves the texts for which `isEarly` holds out of `texts`.
std::vector<std::string> takeIf(std::vector<std::string>& texts,
                                const std::function<bool(const std::string&)>& isEarly) {
  const auto late = std::ranges::stable_partition(texts, isEarly).begin();
  std::vector<std::string> early(texts.begin(), late);
  texts.erase(texts.begin(), late);
  return early;
}

}  // namespace

bool EditOptions::empty() const {
  return !freeze && std::ranges::all_of(editFlags, [&](const EditFlag& flag) { return (this->*flag.texts).empty(); });
}

FixSizes parseFix(const Model& model, const std::vector<std::string>& texts) {
  const std::vector<ValueId> inputs = inputsOf(model);
  const std::vector<std::string> sizeNames = sizeNamesOf(model);
  // Of two equal names the later wins: the size's, unless more than one number follows.
  std::vector<std::string> names = namesOf(model, inputs);
  append(names, sizeNames);
  FixSizes fix;
  for (const Item& item : itemsOf(names, texts)) {
    if (!item.name && !contains(item.text, '=')) fail("`{}` is not of the form SIZE=N or INPUT=1,3,224,224", item.text);
    // A further item with an unknown name has not been parted from this one.
    const size_t comma = item.value.substr(0, item.value.rfind('=') + 1).rfind(',');
    if (!item.name || comma != std::string_view::npos) {
      const std::string_view unknown =
          item.name ? Item{item.value.substr(comma + 1)}.writtenName() : item.writtenName();
      const std::string hint = suggestion(unknown, names);
      fail("the model has no size or input `{}`{}", unknown,
           !hint.empty()
               ? hint
               : fmt::format("; its sizes are {}, and its inputs {}",
                             sizeNames.empty() ? "not named" : joinWords(sizeNames, "and"), namesOfInputs(model)));
    }
    const std::string& name = names[*item.name];
    const ValueId input = inputNamed(model, name);
    if (*item.name >= inputs.size() && (!input || parseInteger(item.value))) {
      fix.sizes.push_back({name, parseSize(item.value, item.text)});
    } else {
      fix.shapes.push_back({name, shapeIn(item, model[input])});
    }
  }
  return fix;
}

FreeAxes parseFree(const Model& model, const std::vector<std::string>& texts) {
  const std::vector<std::string> names = namesOf(model, inputsOf(model));
  FreeAxes freeing;
  for (const Item& item : itemsOf(names, texts)) {
    if (!item.name && contains(item.text, '='))
      requireInput(model, item.writtenName().substr(0, item.writtenName().rfind(':')));
    const size_t sign = item.value.find('=');
    if (!item.name || sign == std::string_view::npos)
      fail("`{}` is not of the form INPUT:AXIS=NAME, as in `{}:0=batch`", item.text,
           item.name ? names[*item.name] : "x");
    freeing.axes.push_back({names[*item.name], parseAxis(item.value.substr(0, sign), item.text),
                            std::string(StripAsciiWhitespace(item.value.substr(sign + 1)))});
  }
  return freeing;
}

BindInputs parseBind(const Model& model, const std::vector<std::string>& texts) {
  const std::vector<std::string> names = namesOf(model, inputsOf(model));
  BindInputs bind;
  for (const Item& item : itemsOf(names, texts)) {
    if (!item.name && contains(item.text, '=')) requireInput(model, item.writtenName());
    if (!item.name) fail("`{}` is not of the form INPUT=VALUE or INPUT=FILE.npy", item.text);
    const std::string& name = names[*item.name];
    if (const Path file = item.value; oneOf(extensionOf(file), {".npy", ".npz", ".pb"})) {
      bind.bindings.push_back({name, {}, arrayIn(file, name)});
    } else {
      bind.bindings.push_back({name, std::string(item.value)});
    }
  }
  return bind;
}

RenamePorts parseRename(const Model& model, const std::vector<std::string>& texts) {
  std::vector<std::string> names = namesOf(model, inputsOf(model));
  append(names, namesOf(model, mapped(model[Model::mainGraph].outputs, &Declaration::value)));
  RenamePorts rename;
  for (const Item& item : itemsOf(names, texts)) {
    if (!contains(item.text, '=')) fail("`{}` is not of the form OLD=NEW", item.text);
    if (!item.name || item.text[item.text.size() - item.value.size() - 1] != '=')
      fail("the model has no input or output `{}`{}", item.writtenName(), suggestion(item.writtenName(), names));
    rename.names.push_back({names[*item.name], std::string(item.value)});
  }
  return rename;
}

void forEachEdit(const Model& model, const EditOptions& options, const std::function<void(const ModelEdit&)>& make) {
  std::vector<std::string> fixes = options.fix;
  std::vector<std::string> bindings = options.bind;
  const auto narrow = [&](const std::vector<std::string>& sizes, const std::vector<std::string>& values) {
    if (!sizes.empty()) make(parseFix(model, sizes));
    if (!values.empty()) make(parseBind(model, values));
  };
  // What names an input that the cut or the freezing would take away comes before those.
  const bool losesInputs = !options.from.empty() && options.free.empty();
  const std::vector<std::string> earlyFixes = takeIf(
      fixes, [&](const std::string& text) { return losesInputs && !failureOf([&] { parseFix(model, {text}); }); });
  narrow(earlyFixes, takeIf(bindings, [&](std::string_view text) {
           const ValueId input = takeInput(model, text);
           return input && (losesInputs || (options.freeze && model[input].initializer));
         }));
  // The cut must leave what is to be exposed.
  std::vector<std::string> outputs = options.to;
  if (!outputs.empty()) {
    append(outputs, options.expose);
  } else if (!options.expose.empty()) {
    make(ExposeValues{options.expose});
  }
  if (!options.from.empty() || !outputs.empty()) make(CutModel{options.from, outputs});
  if (options.freeze) make(FreezeWeights{});
  if (!options.free.empty()) make(parseFree(model, options.free));
  narrow(fixes, bindings);
  if (!options.rename.empty()) make(parseRename(model, options.rename));
}

}  // namespace graft
