#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/named_inputs.h"
#include "core/edits/size_mender.h"

namespace graft {
namespace {

/// Gives the axis its name in `type`, which is the input's. Returns whether it had another.
bool nameAxis(const Value& input, Type& type, const FreeAxes::Axis& given, std::vector<FreedSize>& freed) {
  if (given.name.empty() || given.name.starts_with('?') || contains(given.name, '=') || parseReal(given.name))
    fail("`{}` cannot be the name of a size", given.name);
  if (!type.shape) fail("the input `{}` has no declared shape, so all its axes are dynamic", input.name);
  const int64_t rank = *type.rank();
  if (given.axis < -rank || given.axis >= rank)
    fail("the input `{}` has no axis {}: its shape is {}", input.name, given.axis, shapeText(input.facts.type.shape));
  const int64_t axis = given.axis < 0 ? given.axis + rank : given.axis;
  const Dim old = (*input.facts.type.shape)[axis];
  Dim& size = (*type.shape)[axis];
  if (size == Dim::named(given.name)) return false;
  if (!size.isUnknown() && size != old)
    fail("axis {} of `{}` cannot be both `{}` and `{}`", axis, input.name, size.text(), given.name);
  size = Dim::named(given.name);
  if (!old.isKnown()) return true;
  const FreedSize* known = findNamed(freed, given.name);
  if (known && known->oldSize != old.value())
    fail("`{}` cannot stand for both {} and the {} of `{}`", given.name, known->oldSize, old.value(), input.name);
  if (!known) freed.push_back({given.name, old.value()});
  return true;
}

std::string whereLost(const Model& model, SizeMender& mender, const std::string& name) {
  const auto hasIt = [&](ValueId id) {
    return id && model[id].facts.type.shape &&
           std::ranges::any_of(*model[id].facts.type.shape, [&](Dim size) { return mender.follows(size, name); });
  };
  for (const NodeId id : model.nodesOf(Model::mainGraph)) {
    const Node& node = model[id];
    if (!node.op.isOneOf({"Shape", "Size"}) && std::ranges::any_of(node.inputs, hasIt) &&
        std::ranges::none_of(node.outputs, hasIt))
      return nodeText(model, id);
  }
  return {};
}

}  // namespace

void perform(Editing& editing, const FreeAxes& edit) {
  const Model& model = editing.model();
  EditEffect& effect = editing.effect;
  std::map<ValueId, Type> types;
  std::vector<std::string> names;
  for (const FreeAxes::Axis& axis : edit.axes) {
    const ValueId input = requireInput(model, axis.input);
    Type own = model[input].facts.type;
    if (own.shape) own.shape = mapped(*own.shape, [](Dim size) { return size.isAnonymous() ? Dim() : size; });
    if (nameAxis(model[input], types.try_emplace(input, own).first->second, axis, effect.freed))
      addOnce(names, axis.name);
  }
  if (names.empty()) return;
  editing.title = "Make " + listedOrCounted(names, "size") + " dynamic";
  editing.declareInputs({types.begin(), types.end()});
  SizeMender mender(editing);
  editing.infer([&](NodeId node) { mender.mend(node); });
  editing.transaction().removeUnused(mender.replaced());
  editing.renewDeclarations();
  for (FreedSize& freed : effect.freed) freed.lostAt = whereLost(model, mender, freed.name);

  const std::vector<NodeId>& mended = editing.transaction().edit().matched;
  if (mended.empty()) return;
  effect.changes.push_back(fmt::format("{} no longer {} the old size{}",
                                       mended.size() == 1 ? nodeText(model, mended[0]) : counted(mended.size(), "node"),
                                       mended.size() == 1 ? "repeats" : "repeat",
                                       mended.size() == 1 ? "" : ", first " + nodeText(model, mended[0])));
}

}  // namespace graft
