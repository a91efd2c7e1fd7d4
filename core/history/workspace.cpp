#include "core/history/workspace.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/rewrite/convert_opset.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_model.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

std::vector<Edit> alone(Edit edit) {
  std::vector<Edit> edits;
  edits.push_back(std::move(edit));
  return edits;
}

std::string titleOf(const std::vector<Edit>& edits) {
  std::vector<std::string_view> rules;
  for (const Edit& edit : edits) addOnce<std::string_view>(rules, edit.rule);
  return rules.size() == 1 ? fmt::format("{} × {}", rules[0], edits.size())
                           : fmt::format("{} rewrites, {} rules", edits.size(), rules.size());
}

}  // namespace

bool Workspace::convertOpset(int opset) {
  warnings_.clear();
  const int old = model_.opset();
  if (opset == old) return false;
  const size_t before = model_.nodeCount();
  return push(fmt::format("Opset {} → {}", old, opset), alone(graft::convertOpset(model_, opset)), before);
}

bool Workspace::applyRules(const Rules& rules, const std::stop_token& stop) {
  const size_t before = model_.nodeCount();
  Rewrites rewrites = graft::applyRules(model_, rules, stop);
  std::string title = titleOf(rewrites.edits);
  return push(std::move(title), std::move(rewrites.edits), before, std::move(rewrites.warnings));
}

bool Workspace::applySite(const Rule& rule, const Site& site) {
  const size_t before = model_.nodeCount();
  return push(rule.name + " × 1", alone(graft::applySite(model_, rule, site)), before);
}

bool Workspace::push(std::string title, std::vector<Edit> edits, size_t nodesBefore,
                     std::vector<std::string> warnings) {
  warnings_ = std::move(warnings);
  if (edits.empty()) return false;
  for (const std::string& input : inputsLeftUnused(model_, addressesOf(edits)))
    warnings_.push_back(fmt::format("the input `{}` is no longer used", input));
  steps_.resize(position_++);
  steps_.push_back({std::move(title), std::move(edits), nodesBefore, model_.nodeCount(), warnings_, {}, ++serials_});
  return true;
}

void Workspace::goTo(size_t position) {
  position = std::min(position, steps_.size());
  while (position_ > position) undoAll(model_, steps_[--position_].edits);
  while (position_ < position) redoAll(model_, steps_[position_++].edits);
}

void Workspace::goToEdit(size_t index) {
  size_t step = 0;
  for (; step < position_ && index >= steps_[step].edits.size(); ++step) index -= steps_[step].edits.size();
  goTo(step);
  if (index == 0 || step == steps_.size()) return;
  std::vector<Edit>& later = steps_[step].edits;
  const auto cut = later.begin() + static_cast<ptrdiff_t>(index);
  Step first{.edits = {std::make_move_iterator(later.begin()), std::make_move_iterator(cut)},
             .nodesBefore = model_.nodeCount(),
             .serial = ++serials_};
  later.erase(later.begin(), cut);
  redoAll(model_, first.edits);
  first.title = titleOf(first.edits);
  steps_[step].title = titleOf(later);
  steps_[step].nodesBefore = first.nodesAfter = model_.nodeCount();
  steps_.insert(steps_.begin() + static_cast<ptrdiff_t>(position_++), std::move(first));
}

std::vector<Edit*> Workspace::edits() {
  std::vector<Edit*> result;
  for (Step& step : std::span(steps_).first(position_)) append(result, addressesOf(step.edits));
  return result;
}

std::map<std::string, size_t> Workspace::applied() const {
  std::map<std::string, size_t> counts;
  for (const Step& step : std::span(steps_).first(position_)) {
    for (const Edit& edit : step.edits) ++counts[edit.rule];
  }
  counts.erase(std::string(conversionName));
  return counts;
}

void Workspace::verifyUnchecked(const Checker& checker) {
  const std::vector<Edit*> all = edits();
  Timeline timeline(model_, all);
  size_t count = 0;
  for (Step& step : std::span(steps_).first(position_)) {
    count += step.edits.size();
    if (step.verification) continue;
    timeline.goTo(count);
    step.verification = checkEdits(model_, std::span(all).first(count), checker);
  }
}

Verification Workspace::verify(const Checker& checker, bool alsoEach) {
  Verification verdict = checkEdits(model_, edits(), checker, alsoEach);
  if (position_ > 0) steps_[position_ - 1].verification = verdict;
  return verdict;
}

}  // namespace graft
