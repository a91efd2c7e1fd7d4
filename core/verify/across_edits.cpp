#include "core/verify/across_edits.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/verify/check_by_hand.h"
#include "core/verify/check_model.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

using Result = Verification::Result;

bool isByHand(const Edit* edit) { return edit->kind == Edit::Kind::ByHand; }

}  // namespace

void addAliases(CheckSettings& settings, const Model& model, std::span<const Edit* const> edits) {
  std::vector<std::pair<std::string, std::string>> aliases;
  for (const Edit* edit : edits) {
    if (!isByHand(edit) || edit->effect->changesResults) continue;
    for (const Replaced& pair : edit->replaced) aliases.emplace_back(model[pair.before].name, model[pair.after].name);
  }
  const auto share = [](auto& byName, const std::string& from, const std::string& to) {
    if (byName.contains(from)) byName.try_emplace(to, byName.at(from));
  };
  for (int pass = 0; pass < 2; ++pass) {
    for (auto& [from, to] : aliases) {
      share(settings.shapes, from, to);
      share(settings.inputs, from, to);
      std::swap(from, to);
    }
    std::ranges::reverse(aliases);
  }
}

namespace {

/// The verdict on one edit by hand, or on the rewrites between two.
struct Part {
  Verification verdict;
  /// Empty for rewrites.
  std::string title;

  bool isOnPurpose() const { return !verdict.baseline.empty(); }
};

/// The part that speaks for all: the last that drifts, or else the last rewrites, unless an edit on purpose follows.
size_t mainOf(const std::vector<Part>& parts) {
  for (size_t i = parts.size(); i-- > 0;) {
    if (parts[i].verdict.result == Result::Drift) return i;
  }
  size_t main = parts.size() - 1;
  while (main > 0 && !parts[main].title.empty() && !parts[main].isOnPurpose()) --main;
  return parts[main].title.empty() ? main : parts.size() - 1;
}

void addFigures(Verification& total, const Verification& part) {
  // Each drift is from the model that its part started from.
  total.maxError =
      part.result == Result::Drift ? total.maxError + part.maxError : std::max(total.maxError, part.maxError);
  total.rewritesSame += part.rewritesSame;
  total.rewritesUndecided += part.rewritesUndecided;
  if (total.rewritesUnchecked == 0) total.firstUnchecked = part.firstUnchecked;
  total.rewritesUnchecked += part.rewritesUnchecked;
  if (total.rewritesAssumed == 0) total.firstAssumed = part.firstAssumed;
  total.rewritesAssumed += part.rewritesAssumed;
  for (const std::string& name : part.operatorsNotRun) addOnce(total.operatorsNotRun, name);
  for (const std::string& scope : part.branchesNotRun) addOnce(total.branchesNotRun, scope);
}

Verification combined(const std::vector<Part>& parts) {
  const size_t main = mainOf(parts);
  Verification total = parts[main].verdict;
  total.acrossEdits.clear();
  std::vector<std::string> agreeing;
  std::vector<std::string> notes;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto& [verdict, title] = parts[i];
    append(notes, verdict.acrossEdits);
    if (parts[i].isOnPurpose()) total.baseline = verdict.baseline;
    if (i == main || parts[i].isOnPurpose()) continue;
    addFigures(total, verdict);
    if (verdict.result == Result::Same && !title.empty()) agreeing.push_back("`" + title + "`");
    if (verdict.result == Result::Same || verdict.result == Result::Drift) continue;
    const std::string gap =
        fmt::format("for {}, {}", title.empty() ? "other rewrites" : "`" + title + "`", verdict.reason);
    if (total.result == Result::Same) {
      total.result = Result::Inconclusive;
      total.reason = gap;
    } else if (!total.reason.starts_with(verdict.reason) && total.result != Result::NotChecked) {
      total.acrossEdits.push_back(gap);
    }
  }
  if (parts[main].verdict.result == Result::Same && total.result != Result::Same && total.acrossEdits.empty())
    total.reason += "; the other steps agree";
  if (total.result != Result::Same) return total;
  if (!agreeing.empty())
    total.acrossEdits.push_back(
        fmt::format("{} also agree across {}", total.isPartial() ? "they" : "the outputs", joinWords(agreeing, "and")));
  append(total.acrossEdits, notes);
  return total;
}

}  // namespace

Verification checkAcrossEdits(Model& model, std::span<Edit* const> edits, const Checker& checker, bool alsoEach) {
  Checker own = checker;
  addAliases(own.settings, model, edits);
  Timeline timeline(model, edits);
  std::vector<Part> parts;
  // What the model computed where it was cut. No made-up data may suit those inputs.
  NamedTensors realFeed;
  for (size_t start = 0, end = 0; start < edits.size(); start = end) {
    Edit& first = *edits[start];
    end = isByHand(&first)
              ? start + 1
              : std::ranges::find_if(edits.subspan(start), isByHand) - edits.subspan(start).begin() + start;
    timeline.goTo(end);
    const auto check = [&](Checker with) -> HandCheck {
      if (isByHand(&first)) return checkEditByHand(model, first, with);
      with.settings = settingsFor(model, with.settings);
      return {checkEdits(model, edits.subspan(start, end - start), with, alsoEach), realFeed};
    };
    HandCheck found = check(own);
    if (const Verification& verdict = found.verdict;
        !realFeed.empty() && verdict.baseline.empty() &&
        (verdict.result == Result::NotChecked || (verdict.result != Result::Different && verdict.runs.empty()))) {
      Checker fed = own;
      for (const auto& [name, tensor] : realFeed) fed.settings.inputs.try_emplace(name, tensor);
      found = check(fed);
    }
    realFeed = std::move(found.feed);
    // The user's data goes on past a cut.
    if (isByHand(&first) && !own.settings.inputs.empty() && settingsFor(model, own.settings).inputs.empty()) {
      for (const auto& [name, tensor] : realFeed) own.settings.inputs.try_emplace(name, tensor);
    }
    if (found.verdict.result == Result::Different) {
      found.verdict.edit = start + found.verdict.edit.value_or(0);
      found.verdict.acrossEdits.clear();
      return found.verdict;
    }
    parts.push_back({std::move(found.verdict), isByHand(&first) ? first.rule : ""});
  }
  return combined(parts);
}

}  // namespace graft
