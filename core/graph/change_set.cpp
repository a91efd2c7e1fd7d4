#include "core/graph/change_set.h"

#include <array>
#include <span>

#include "core/base/algorithm.h"

namespace graft {
namespace {

void addDefined(std::vector<ValueId>& list, std::span<const ValueId> values) {
  std::ranges::copy_if(values, std::back_inserter(list), [](ValueId value) { return static_cast<bool>(value); });
}

}  // namespace

void ChangeSet::add(const Model& model, const Edit& edit) {
  // It may take back facts, on which any search relies.
  everything |= edit.kind == Edit::Kind::ByHand;
  for (const Change& item : edit.changes) {
    if (everything) break;
    std::visit(Overloaded{
                   [&](const change::NodeAlive& c) {
                     nodes.push_back(c.node);
                     addDefined(used, model[c.node].inputs);
                     addDefined(values, model[c.node].outputs);
                   },
                   [&](const change::GraphAlive& c) {
                     everything = model[c.graph].isFunction;
                     addDefined(values, mapped(model[c.graph].outputs, &Declaration::value));
                   },
                   [&](const change::Input& c) {
                     nodes.push_back(c.node);
                     addDefined(used, std::array{c.value, model[c.node].inputs[c.slot]});
                   },
                   [&](const change::Output& c) {
                     nodes.push_back(c.node);
                     addDefined(values, std::array{c.value, model[c.node].outputs[c.slot]});
                   },
                   [&](const change::Order& c) { nodes.push_back(c.node); },
                   [&](const change::Initializer& c) { values.push_back(c.value); },
                   [&](const change::ValueFacts& c) { values.push_back(c.value); },
                   [](const change::NameTaken&) {},
                   [&](const change::Opsets&) { everything = true; },
                   [&](const change::IrVersion&) { everything = true; },
                   [&](const change::ChosenTarget&) { everything = true; },
                   [&](const change::Declared&) { everything = true; },
                   [&](const change::Declarations&) { everything = true; },
               },
               item);
  }
  if (everything) *this = {.everything = true};
}

void ChangeSet::add(const ChangeSet& other) {
  if (everything || other.everything) {
    *this = {.everything = true};
    return;
  }
  append(nodes, other.nodes);
  append(values, other.values);
  append(used, other.used);
}

}  // namespace graft
