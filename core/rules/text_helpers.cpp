// The helpers for texts, and for the names and metadata of nodes.
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/read_set.h"
#include "core/io/codec.h"
#include "core/rules/helpers.h"

namespace graft {
namespace {

using Arguments = std::span<const Datum>;
using Texts = std::vector<std::string>;

/// A new value stands for the one that it replaces.
ValueId valueOf(const Context& c, const Datum& value) {
  if (const auto* planned = value.get<Planned>()) return c.planner->replacedBy(*planned);
  return value.is<ValueId>() ? *value.get<ValueId>() : ValueId();
}

Datum notInModel(const Context& c, const Datum& value) {
  return unproven(c.describe(value) + " is not a value of the model");
}

/// Null for an input or a constant. Like layers differ in their names, so it notes that the node was read.
const Node* makerOf(const Model& model, ValueId id) {
  if (model[id].constant || !model[id].producer) return nullptr;
  ReadSet::noteNode(model[id].producer);
  return &model[model[id].producer];
}

Datum name(const Context& c, Arguments a) {
  const ValueId id = valueOf(c, a[0]);
  if (!id) return a[0].is<TensorPtr>() ? makeText({}) : notInModel(c, a[0]);
  const Node* node = makerOf(c.model, id);
  return makeText(node ? node->name : "");
}

Datum valueName(const Context& c, Arguments a) {
  const ValueId id = valueOf(c, a[0]);
  if (!id) return a[0].is<TensorPtr>() ? makeText({}) : notInModel(c, a[0]);
  ReadSet::noteUsers(id);
  return makeText(c.model[id].name);
}

Datum metadata(const Context& c, Arguments a) {
  const ValueId id = valueOf(c, a[0]);
  if (!id) return a[0].is<TensorPtr>() ? a[2] : notInModel(c, a[0]);
  if (!a[1].is<Text>()) return unproven(c.describe(a[1]) + " is no text");
  const std::string& wanted = **a[1].get<Text>();
  const Node* node = makerOf(c.model, id);
  if (!node) return a[2];
  if (wanted == madeByKey && !node->madeBy.empty()) return makeText(node->madeBy.text());
  for (auto& [key, text] : decodeNodeMetadata(node->extra.text())) {
    if (key == wanted) return makeText(std::move(text));
  }
  return a[2];
}

template <Datum (*function)(const Texts&)>
Datum ofTexts(const Context& c, Arguments a) {
  Texts texts;
  for (const Datum& item : a) {
    if (!item.is<Text>() && !item.is<Op>()) return unproven(c.describe(item) + " is no text");
    texts.push_back(item.is<Op>() ? item.get<Op>()->name() : **item.get<Text>());
  }
  return function(texts);
}

Datum startsWith(const Texts& t) { return t[0].starts_with(t[1]); }
Datum endsWith(const Texts& t) { return t[0].ends_with(t[1]); }
Datum matches(const Texts& t) { return ::fnmatch(t[1].c_str(), t[0].c_str(), 0) == 0; }
Datum lower(const Texts& t) { return makeText(lowerCase(t[0])); }

Datum split(const Texts& t) {
  if (t[1].empty()) return unproven("the separator is empty");
  const Texts parts = absl::StrSplit(t[0], t[1]);
  return makeList(mapped(parts, makeText));
}

Datum replace(const Texts& t) {
  if (t[1].empty()) return unproven("the text to replace is empty");
  const Texts parts = absl::StrSplit(t[0], t[1]);
  if (std::cmp_greater((parts.size() - 1) * t[2].size(), longestList)) return unproven("the text would be too long");
  return makeText(join(parts, t[2]));
}

Datum str(const Context& c, Arguments a) {
  if (a[0].is<Text>()) return a[0];
  Datum value = a[0].isTensor() ? c.item(a[0]) : a[0];
  if (value.is<Unproven>() || value.is<Text>()) return value;
  const bool isPlain = value.is<Op>() || (asReal(value) && !value.is<List>());
  return isPlain ? makeText(c.describe(value)) : unproven(c.describe(value) + " is no number, type or operator");
}

}  // namespace

std::vector<Helper> textHelpers() {
  return {
      {"name", {"x"}, 1, "The name of the node that makes it. It is empty for an input or a constant.", name},
      {"value_name", {"x"}, 1, "The value's own name, as that of a weight.", valueName},
      {"metadata",
       {"x", "key", "default"},
       2,
       "An entry in the metadata of the node that makes it, or the default, or none.",
       metadata},
      {"starts_with", {"text", "start"}, 2, "Whether the text starts so.", ofTexts<startsWith>},
      {"ends_with", {"text", "end"}, 2, "Whether the text ends so.", ofTexts<endsWith>},
      {"matches",
       {"text", "pattern"},
       2,
       "Whether the whole text fits a pattern with *, ? and [0-9].",
       ofTexts<matches>},
      {"lower", {"text"}, 1, "The text with its ASCII letters in lower case.", ofTexts<lower>},
      {"split", {"text", "separator"}, 2, "The parts between the separators.", ofTexts<split>},
      {"replace", {"text", "old", "new"}, 3, "The text with each old part replaced.", ofTexts<replace>},
      {"str", {"x"}, 1, "A number, type or operator as a text.", str},
  };
}

}  // namespace graft
