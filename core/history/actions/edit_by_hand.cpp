#include "core/history/actions/edit_by_hand.h"

#include <absl/strings/escaping.h>

#include "core/edits/make_edit.h"
#include "core/edits/named_inputs.h"
#include "core/history/recipe_json.h"
#include "core/io/npy.h"

namespace graft {
namespace {

using OrderedJson = StepWriter::Json;

/// By the index in ModelEdit.
constexpr auto verbs = std::to_array<std::string_view>(
    {"fix", "free", "freeze", "bind", "cut", "expose", "rename", "set_attribute", "set_constant", "bypass"});
static_assert(verbs.size() == std::variant_size_v<ModelEdit>);

/// In a form that decodeNpy() reads, and that binds the same constant.
std::string npyOf(const BindInputs::Binding& binding) {
  const Tensor& data = *binding.data;
  if (!isPlain(data.element()))
    fail("a recipe cannot hold the {} data from a file that `{}` is bound to", nameOf(data.element()), binding.input);
  if (data.element() != DataType::BFloat16) return encodeNpy(data);
  return encodeNpy(*Tensor::ofNumbers(DataType::Float, data.sizes(), data.numbers()));
}

class EditWriter {
 public:
  explicit EditWriter(StepWriter& step) : step_(step) {}

  void operator()(const FixSizes& edit) const {
    for (const auto& [name, size] : edit.sizes) step_["sizes"].push_back({{"name", printable(name)}, {"size", size}});
    for (const auto& [input, sizes] : edit.shapes) {
      const auto words =
          mapped(sizes, [](int64_t size) { return size == FixSizes::open ? "?" : std::to_string(size); });
      step_["shapes"].push_back({{"input", printable(input)}, {"shape", join(words, ",")}});
    }
  }
  void operator()(const FreeAxes& edit) const {
    step_["axes"] = mapped(edit.axes, [](const FreeAxes::Axis& axis) {
      return OrderedJson{{"input", printable(axis.input)}, {"axis", axis.axis}, {"name", axis.name}};
    });
  }
  void operator()(const FreezeWeights& /*edit*/) const {}
  void operator()(const BindInputs& edit) const {
    // With more, the recipe could not be read again.
    constexpr uint64_t mostBytes = 32U << 20U;
    uint64_t bytes = 0;
    step_["inputs"] = mapped(edit.bindings, [&](const BindInputs::Binding& binding) {
      if (!binding.data) return OrderedJson{{"input", printable(binding.input)}, {"value", binding.text}};
      bytes += binding.data->byteSize();
      if (bytes > mostBytes) fail("a recipe holds at most {} of bound data", byteSize(mostBytes));
      return OrderedJson{{"input", printable(binding.input)}, {"npy", absl::Base64Escape(npyOf(binding))}};
    });
  }
  void operator()(const CutModel& edit) const {
    if (!edit.from.empty()) step_["from"] = mapped(edit.from, printable);
    if (!edit.to.empty()) step_["to"] = mapped(edit.to, printable);
  }
  void operator()(const ExposeValues& edit) const { step_["values"] = mapped(edit.values, printable); }
  void operator()(const RenamePorts& edit) const {
    step_["names"] = mapped(edit.names, [](const RenamePorts::Name& name) {
      return OrderedJson{{"old", printable(name.before)}, {"new", name.after}};
    });
  }
  void operator()(const SetAttribute& edit) const {
    add(edit.node);
    step_["attribute"] = edit.attribute;
    step_["value"] = edit.text;
  }
  void operator()(const SetConstant& edit) const {
    add(edit.node);
    step_["input"] = edit.slot;
    step_["value"] = edit.text;
  }
  void operator()(const BypassNode& edit) const {
    add(edit.node);
    step_["input"] = edit.slot;
  }

 private:
  void add(const NodeName& node) const {
    step_["node"] = printable(node.label);
    if (!node.scope.empty()) step_["scope"] = printable(node.scope);
  }

  StepWriter& step_;
};

class EditReader {
 public:
  explicit EditReader(StepReader& step) : step_(step) {}

  std::optional<ModelEdit> read(std::string_view verb) {
    if (verb == "fix") return FixSizes{mapped(items("sizes"), sizeOf), mapped(items("shapes"), shapeOf)};
    if (verb == "free") return FreeAxes{mapped(step_["axes"].items(), axisOf)};
    if (verb == "freeze") return FreezeWeights{};
    if (verb == "bind") return BindInputs{mapped(step_["inputs"].items(), bindingOf)};
    if (verb == "cut") return CutModel{mapped(items("from"), &Field::text), mapped(items("to"), &Field::text)};
    if (verb == "expose") return ExposeValues{mapped(step_["values"].items(), &Field::text)};
    if (verb == "rename") return RenamePorts{mapped(step_["names"].items(), nameOf)};
    if (verb == "set_attribute") return SetAttribute{node(), step_["attribute"].text(), step_["value"].text()};
    if (verb == "set_constant") return SetConstant{node(), slot(), step_["value"].text()};
    if (verb == "bypass") return BypassNode{node(), slot()};
    return std::nullopt;
  }

 private:
  static FixSizes::NamedSize sizeOf(const Field& item) { return {item["name"].text(), item["size"].count()}; }
  static FixSizes::InputShape shapeOf(const Field& item) {
    const std::string shape = item["shape"].text();
    return {item["input"].text(), parseSizes(shape, shape, true)};
  }
  static FreeAxes::Axis axisOf(const Field& item) {
    return {item["input"].text(), item["axis"].integer(), item["name"].text()};
  }
  static RenamePorts::Name nameOf(const Field& item) { return {item["old"].text(), item["new"].text()}; }
  static BindInputs::Binding bindingOf(const Field& item) {
    if (!item.find("npy")) return {item["input"].text(), item["value"].text()};
    std::string bytes;
    item["npy"].require(absl::Base64Unescape(item["npy"].text(), &bytes), "a .npy file in Base64");
    return {item["input"].text(), {}, decodeNpy(bytes)};
  }

  std::vector<Field> items(const std::string& key) {
    return step_.find(key) ? step_[key].items() : std::vector<Field>();
  }
  NodeName node() { return {step_["node"].text(), step_.find("scope") ? step_["scope"].text() : ""}; }
  size_t slot() { return step_["input"].count(); }

  StepReader& step_;
};

}  // namespace

ActionPtr EditAction::read(StepReader& step) {
  std::optional<ModelEdit> edit = EditReader(step).read(step["do"].text());
  return edit ? std::make_shared<EditAction>(std::move(*edit)) : nullptr;
}

void EditAction::write(StepWriter& step) const {
  step["do"] = verbs[edit_.index()];
  std::visit(EditWriter(step), edit_);
}

ActionResult EditAction::perform(Model& model, ActionContext& context) const {
  std::optional<Edit> made;
  if (const std::optional<std::string> failure = failureOf([&] { made = makeEdit(model, edit_); }))
    fail("{}{}", context.number == 0 ? "" : fmt::format("step {} cannot be made: ", context.number), *failure);
  ActionResult result;
  if (!made) {
    result.rewrites.warnings.push_back(std::holds_alternative<FreezeWeights>(edit_)
                                           ? "no weight is also an input, so there is nothing to freeze"
                                           : fmt::format("the edit `{}` changes nothing", verbs[edit_.index()]));
    return result;
  }
  result.title = made->rule;
  result.rewrites.warnings = made->effect->warnings;
  result.rewrites.edits.push_back(std::move(*made));
  return result;
}

}  // namespace graft
