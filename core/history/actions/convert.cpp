#include "core/history/actions/convert.h"

#include <array>
#include <map>
#include <ranges>

#include "core/graph/queries.h"
#include "core/history/recipe_json.h"
#include "core/history/target_file.h"
#include "core/sites/edit_hints.h"

namespace graft {
namespace {

constexpr std::array builtInSets{"lower", "substitutes"};

RuleList withBuiltInSets(RuleList rules) {
  for (const char* set : builtInSets) rules.entries.push_back({set});
  return rules;
}

/// A line for each operator and reason.
std::string describeObstacles(Model& model, int opset, const Lowering& lowering) {
  constexpr size_t mostLines = 8;
  std::map<std::pair<std::string, std::string>, std::vector<NodeId>> groups;
  for (const Obstacle& obstacle : explainObstacles(model, opset, model.nodes()))
    groups[{model[obstacle.node].op.name(), obstacle.reason}].push_back(obstacle.node);
  std::vector<std::string> lines;
  for (const auto& [key, nodes] : groups | std::views::take(mostLines)) {
    const std::string scope = scopeOf(model, model[nodes[0]].graph);
    std::vector<std::string> causes{key.second};
    if (const auto found = lowering.deadEnds.find(nodes[0]); found != lowering.deadEnds.end())
      causes.push_back(found->second);
    if (const ValueId input = model[nodes[0]].input(0);
        input && !model[input].facts.type.shape && !model[input].facts.type.composite)
      causes.push_back(fmt::format("the rank of `{}` is not known", model[input].name));
    if (const std::optional<EditHint> hint = editHintFor(model, nodes[0], true)) causes.push_back(hint->text);
    lines.push_back(fmt::format("cannot convert the {} `{}`{}{} to opset {}: {}", key.first, labelOf(model, nodes[0]),
                                scope.empty() ? "" : " in " + scope,
                                nodes.size() == 1 ? "" : fmt::format(" and {} more", nodes.size() - 1), opset,
                                join(causes, "; ")));
  }
  if (groups.size() > mostLines)
    lines.push_back("and " + counted(groups.size() - mostLines, "other kind") + " of node");
  return join(lines, "\n");
}

/// Lowering decides by what follows a rewrite, so a part of it is the whole with the rest undone.
void keepFirst(size_t count, Model& model, std::vector<Edit>& edits) {
  if (edits.size() <= count) return;
  undoAll(model, std::span(edits).subspan(count));
  edits.resize(count);
}

/// The versions that a step has changed; empty if none.
std::string versionsText(int oldOpset, int64_t oldIrVersion, const Model& model) {
  if (model.opset() != oldOpset) return fmt::format("Opset {} → {}", oldOpset, model.opset());
  return model.irVersion == oldIrVersion ? "" : fmt::format("IR version {} → {}", oldIrVersion, model.irVersion);
}

}  // namespace

RuleList loweringRules(const Rules& chosen) {
  Rules own = chosen;
  std::erase_if(own, [](const Rule* rule) { return rule->span.source->builtIn; });
  return withBuiltInSets(RuleList::of(own));
}

RuleList LoweringAction::readRules(StepReader& step) {
  return withBuiltInSets(step.find("rules") ? step.rules() : RuleList());
}

void LoweringAction::writeRules(StepWriter& step) const {
  RuleList own = rules_;
  own.entries.resize(own.entries.size() - builtInSets.size());
  if (!own.entries.empty()) step.addRules(own);
}

Lowering LoweringAction::lower(Model& model, const Target& target, LoweringScope scope, ActionContext& context) const {
  return graft::lower(model, target, scope, [&] { return context.compile(rules_); }, context.stop);
}

ActionPtr ConvertAction::read(StepReader& step) {
  const int opset = step["opset"].count();
  return std::make_shared<ConvertAction>(opset, readRules(step));
}

void ConvertAction::write(StepWriter& step) const {
  step["do"] = "convert";
  step["opset"] = opset_;
  writeRules(step);
}

ActionResult ConvertAction::perform(Model& model, ActionContext& context) const {
  const int oldOpset = model.opset();
  const int64_t oldIrVersion = model.irVersion;
  Target target = model.target ? *model.target : Target();
  target.opset = opset_;
  Lowering lowering = lower(model, target, {LoweringScope::Kind::Opset}, context);
  if (model.opset() != opset_) {
    const Trial trial(model, lowering.rewrites.edits);
    throw Error(describeObstacles(model, opset_, lowering));
  }
  keepFirst(context.mostRewrites, model, lowering.rewrites.edits);
  return {std::move(lowering.rewrites), versionsText(oldOpset, oldIrVersion, model)};
}

ActionPtr LowerAction::read(StepReader& step) {
  using enum LoweringScope::Kind;
  LoweringScope scope;
  if (const std::optional<Field> only = step.find("only"))
    scope = only->text() == "opset" ? LoweringScope{Opset} : LoweringScope{Nodes, operatorStoredAs(only->text())};
  return std::make_shared<LowerAction>(scope, readRules(step));
}

void LowerAction::write(StepWriter& step) const {
  step["do"] = "lower";
  if (scope_.kind != LoweringScope::Kind::All) step["only"] = scope_.op ? storedNameOf(*scope_.op) : "opset";
  writeRules(step);
}

ActionResult LowerAction::perform(Model& model, ActionContext& context) const {
  const TargetPtr target = model.target;
  if (!target) return {{.warnings = {"nothing was lowered, since there is no target"}}};
  const int oldOpset = model.opset();
  const int64_t oldIrVersion = model.irVersion;
  ActionResult result{lower(model, *target, scope_, context).rewrites};
  keepFirst(context.mostRewrites, model, result.rewrites.edits);
  result.title = versionsText(oldOpset, oldIrVersion, model);
  const auto rewrites = std::ranges::count(result.rewrites.edits, Edit::Kind::Rewrite, &Edit::kind);
  if (model.opset() == oldOpset && rewrites > 0)
    result.title = fmt::format("Lower{}: {}", scope_.op ? " " + scope_.op->name() : "", counted(rewrites, "rewrite"));
  return result;
}

}  // namespace graft
