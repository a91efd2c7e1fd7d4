#include "core/verify/check_sites.h"

#include <set>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

using Result = Verification::Result;
using Kind = std::vector<std::string>;

/// Equal for rewrites of one rule that remove and add the same operators, on the same element types.
Kind kindOf(const Model& model, const Edit& edit) {
  Kind kind;
  for (const auto* nodes : {&edit.matched, &edit.added}) {
    for (const NodeId id : *nodes) {
      const ValueId input = model[id].input(0);
      kind.push_back(fmt::format("{} {}", model[id].op.name(), input ? nameOf(model[input].facts.type.element) : ""));
    }
  }
  sortUnique(kind);
  kind.push_back(edit.rule);
  return kind;
}

/// Whether a kernel of the site takes lengths or positions on trust, and may hang on ones that are made up.
bool trustsItsInputs(const Model& model, const Edit& edit) {
  const auto trusts = [&](NodeId id) { return model[id].op.type() == "GroupQueryAttention"; };
  return std::ranges::any_of(edit.matched, trusts) || std::ranges::any_of(edit.added, trusts);
}

}  // namespace

std::vector<ValueId> inputsOfSites(const Model& model, std::span<Edit* const> edits) {
  std::vector<ValueId> users;
  std::vector<ValueId> builtIn;
  std::set<Kind> kinds;
  for (const Edit* edit : edits) {
    if (edit->byBuiltInRule && !kinds.insert(kindOf(model, *edit)).second) continue;
    for (const NodeId id : edit->matched) {
      std::ranges::copy_if(model[id].inputs, std::back_inserter(edit->byBuiltInRule ? builtIn : users),
                           [&](ValueId input) { return input && !contains(edit->matched, model[input].producer); });
    }
  }
  append(users, builtIn);
  return users;
}

Verification checkSites(Model& model, std::span<Edit* const> edits, const Checker& checker, const SiteChoice& choice) {
  Verification total{.method = choice.each ? "rewrites" : "rewrite_kinds"};
  std::map<Kind, Verification> kinds;
  std::string firstUndecided;
  Timeline timeline(model, edits);
  for (size_t i = 0; i < edits.size(); ++i) {
    throwIfStopped(checker.stop);
    Edit& edit = *edits[i];
    // An opset conversion has no site: it changes what every node means.
    if (edit.matched.empty()) continue;
    if (edit.lossy && !edit.tolerance) {
      if (total.rewritesUnchecked++ == 0)
        total.firstUnchecked = fmt::format("`{}` at {}: it is lossy, and has no `within`", edit.rule, edit.site);
      continue;
    }
    // A run may never enter a body, and may give a user's site nothing but NaN.
    const GraphId graph = model[edit.root].graph;
    const bool ranWithModel = choice.isModelSame && edit.byBuiltInRule && !choice.notRun.contains(&edit) &&
                              (graph == Model::mainGraph || contains(choice.branchesRun, graph));
    const bool standsAlone = choice.each || !edit.byBuiltInRule;
    if (!standsAlone && ranWithModel && trustsItsInputs(model, edit)) continue;
    Verification own;
    const auto [known, isNew] = standsAlone ? std::pair(kinds.end(), true) : kinds.try_emplace(kindOf(model, edit));
    Verification& verdict = standsAlone ? own : known->second;
    if (isNew) {
      checker.tell(fmt::format("Checking sites, at rewrite {} of {}", i + 1, edits.size()));
      timeline.goTo(i + 1);
      verdict = checkRewrite(model, edit, checker, choice.real);
      if (verdict.rewritesAssumed > 0) {
        if (total.rewritesAssumed++ == 0) total.firstAssumed = fmt::format("`{}` at {}", edit.rule, edit.site);
        continue;
      }
      total.maxError = std::max(total.maxError, verdict.maxError);
      ++(verdict.result == Result::Same ? total.rewritesSame : total.rewritesUndecided);
    }
    if (verdict.result == Result::Different) {
      verdict.edit = i;
      return verdict;
    }
    if (verdict.result == Result::Same) continue;
    const std::string why = fmt::format("`{}` at {}: {}", edit.rule, edit.site, verdict.reason);
    if (!ranWithModel && total.rewritesUnchecked++ == 0) total.firstUnchecked = why;
    if (firstUndecided.empty() && (!edit.byBuiltInRule || !choice.isModelSame)) firstUndecided = why;
  }
  if (!firstUndecided.empty()) {
    total.result = Result::Inconclusive;
    total.reason =
        fmt::format("{} could not be decided, first {}", counted(total.rewritesUndecided, "rewrite"), firstUndecided);
  } else if (total.rewritesSame > 0) {
    total.result = Result::Same;
  } else {
    total.reason = "no rewrite has a site to run";
  }
  return total;
}

}  // namespace graft
