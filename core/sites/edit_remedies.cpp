#include "core/sites/edit_remedies.h"

#include <absl/cleanup/cleanup.h>

#include <cctype>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/edits/named_inputs.h"
#include "core/graph/lazy_constants.h"
#include "core/graph/queries.h"
#include "core/rewrite/driver.h"

namespace graft {
namespace {

bool hasWord(std::string_view text, const std::string& word) {
  const auto isLetter = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !isLetter(at - 1)) && !isLetter(at + word.size())) return true;
  }
  return false;
}

/// Whether it is worth trying 1 for a size. Nobody wants an image of height 1, so but for a batch, a condition must
/// have asked for that very size.
bool mayHinder(const Difference& difference, const std::string& size, bool isFirstAxis) {
  using enum DifferenceKind;
  if (difference.kind != Condition && difference.kind != Unproven && difference.kind != Shape &&
      difference.kind != NotConstant)
    return false;
  if (std::ranges::any_of(difference.parts, [&](const ConditionPart& part) { return part.value == size; })) return true;
  return isFirstAxis &&
         (difference.kind == NotConstant || hasWord(difference.found, size) || hasWord(difference.message, size) ||
          std::ranges::any_of(difference.parts, [&](const ConditionPart& part) { return hasWord(part.value, size); }));
}

std::vector<std::string> sizesToTry(const Model& model, std::span<const StayingSite> staying) {
  constexpr size_t mostTried = 3;
  std::vector<std::string> sizes;
  for (const std::string& size : sizeNamesOf(model)) {
    const bool isFirstAxis = std::ranges::any_of(inputsOf(model), [&](ValueId id) {
      const Type& type = model[id].facts.type;
      return type.rank() > 1 && type.shape->front() == Dim::named(size);
    });
    const auto isHindered = [&](const StayingSite& miss) {
      const std::vector<Difference>& all = miss.site->differences;
      return std::ranges::all_of(all, [&](const Difference& one) { return mayHinder(one, size, isFirstAxis); });
    };
    if (sizes.size() < mostTried && std::ranges::any_of(staying, isHindered)) sizes.push_back(size);
  }
  return sizes;
}

/// Makes the edit, applies the rules, and takes it all back.
void tryRemedy(EditAdvice& advice, Model& model, const Rules& rules, std::span<const StayingSite> staying,
               const std::stop_token& stop) {
  const LazyConstants lazy;
  std::optional<Edit> edit = tryEdit(model, advice.edit);
  if (!edit) return;
  const absl::Cleanup undo = [&] { model.undo(*edit); };
  // Rules that never settle would take long to say so.
  const size_t most = 2 * model.nodeCapacity() + 1000;
  std::vector<Edit> rewrites = applyRules(model, rules, stop, most).edits;
  const Trial trial(model, rewrites);
  if (rewrites.size() >= most) return;
  advice.title = edit->rule;
  advice.nodesAfter = model.nodeCount();
  std::multimap<std::pair<std::string_view, std::string_view>, const StayingSite*> waiting;
  for (const StayingSite& miss : staying) waiting.insert({{miss.rule->name, labelOf(model, miss.root)}, &miss});
  size_t fused = 0;
  for (const Edit& rewrite : rewrites) {
    const auto rule = std::ranges::find(rules, rewrite.rule, &Rule::name);
    if (rule == rules.end() || (*rule)->isPass) continue;
    ++fused;
    const auto miss = waiting.find({rewrite.rule, rewrite.site});
    if (miss == waiting.end()) continue;
    advice.cured.emplace_back(rewrite.rule, miss->second->site->root);
    waiting.erase(miss);
  }
  // Known sizes let much be tidied up, which is no reason to give up a dynamic one.
  advice.sites = std::holds_alternative<FreezeWeights>(advice.edit) ? fused : advice.cured.size();
}

}  // namespace

std::string EditAdvice::text() const {
  return fmt::format("{}: {}", title, counted(sites, "more site matches", "more sites match"));
}

bool EditAdvice::cures(const Rule& rule, const Site& site) const {
  return contains(cured, std::pair(rule.name, site.root));
}

std::vector<EditAdvice> findEditRemedies(Model& model, const Rules& rules, std::span<const StayingSite> staying,
                                         bool mayFreeze, const std::stop_token& stop) {
  std::vector<EditAdvice> all;
  if (mayFreeze) all.push_back({.edit = FreezeWeights{}, .option = "--freeze"});
  for (const std::string& size : sizesToTry(model, staying))
    all.push_back({.edit = FixSizes{.sizes = {{size, 1}}}, .option = fmt::format("--fix {}=1", size)});
  // Without these remedies the forecast still holds.
  for (EditAdvice& advice : all) failureOf([&] { tryRemedy(advice, model, rules, staying, stop); });
  std::erase_if(all, [](const EditAdvice& advice) { return advice.sites == 0; });
  return all;
}

}  // namespace graft
