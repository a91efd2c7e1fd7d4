#include "core/authoring/fixes.h"

#include <ranges>

#include "core/authoring/proposals.h"
#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/match/closeness.h"
#include "core/match/matcher.h"
#include "core/rewrite/driver.h"
#include "core/rules/compile.h"
#include "core/rules/parser.h"
#include "core/sites/scan.h"
#include "core/verify/check_rewrite.h"

namespace graft {
namespace {

using Sites = std::vector<std::vector<NodeId>>;

constexpr int64_t stepLimit = 50'000;

/// The others come from the conditions and the rewrite.
int faultsInPattern(const Attempt& attempt) {
  return static_cast<int>(std::ranges::count_if(
      attempt.faults, [](const Fault& fault) { return fault.pattern && fault.kind != DifferenceKind::OtherUse; }));
}

/// Those of `sites` that `others` lacks. A site is known by its last node, since an optional node may add to it.
Sites without(Sites sites, const Sites& others) {
  std::unordered_map<NodeId, int> unpaired;
  for (const std::vector<NodeId>& other : others) ++unpaired[other.back()];
  std::erase_if(sites, [&](const std::vector<NodeId>& site) { return unpaired[site.back()]-- > 0; });
  return sites;
}

}  // namespace

bool Fix::completes(const Site& nearMiss) const { return std::ranges::binary_search(gained, nearMiss.nodes); }

std::string Fix::outcome() const {
  std::vector<std::string> parts;
  if (!gained.empty()) {
    parts.push_back(counted(gained.size(), "more site then matches", "more sites then match"));
  } else if (fitting > 0) {
    parts.push_back(counted(fitting, "more site then fits", "more sites then fit") + " the pattern");
  } else {
    parts.emplace_back("the site is then closer");
  }
  if (lost > 0) parts.push_back(fmt::format("{} no longer {}", lost, lost == 1 ? "does" : "do"));
  return join(parts, ", and ") + (gained.empty() && !remaining.empty() ? ", but " + join(remaining, "; ") : "");
}

std::string Fix::warning() const {
  using enum Verification::Result;
  if (!check || check->result == Same || check->result == Drift) return {};
  return check->result == Different ? "the rewrite would then change the results, so it needs mending too"
                                    : "only the pattern is changed, and the rewrite could not be checked with it";
}

struct Fixer::Variant {
  Source source;
  FileSyntax syntax;
  Definitions definitions;
  Rule rule;
  Attempt attempt;
};

Fixer::Fixer(Model& model, const Library& library, const Rule& rule, Checker checker)
    : model_(model), library_(library), rule_(rule), checker_(std::move(checker)) {}

std::optional<Fix> Fixer::fixFor(const Site& site) {
  if (rule_.span.source->builtIn || rule_.python ||
      std::ranges::none_of(site.differences, authoring::isMendable, &Difference::kind))
    return std::nullopt;
  const std::optional<Attempt> first = attemptAt(site);
  if (!first) return std::nullopt;
  std::vector<std::string> titles;
  std::unique_ptr<Variant> mended;
  while (std::unique_ptr<Variant> better = improve(mended ? mended->attempt : *first, titles))
    mended = std::move(better);
  if (!mended) return std::nullopt;

  const Source& source = *rule_.span.source;
  Fix fix{joinWords(titles, "and"),
          source.name,
          source.text,
          editsBetween(source.text, mended->source.text),
          static_cast<size_t>(faultsInPattern(*first) - faultsInPattern(mended->attempt)),
          site.nodes,
          mapped(describe(model_, mended->attempt).differences, &Difference::message)};
  // A change after which nothing fits yet is a mere guess, unless the rest of the pattern bears it out.
  const bool isEvident = std::ranges::any_of(
      first->faults, [](const Fault& fault) { return fault.meantSlot >= 0 || fault.kind == DifferenceKind::Order; });
  if (!measure(*mended, fix) || !sparesOtherRules(*mended, fix)) return std::nullopt;
  const auto isOpset = [](const Fault& fault) { return fault.kind == DifferenceKind::Opset; };
  const bool completes =
      fix.fitting > 0 && (!fix.gained.empty() || std::ranges::all_of(mended->attempt.faults, isOpset));
  // Several changes make another rule, unless a run shows that its rewrite still holds.
  const bool isAnotherRule = fix.changes > 1 && !fix.warning().empty();
  return isEvident || (completes && !isAnotherRule) ? std::optional(std::move(fix)) : std::nullopt;
}

std::optional<Attempt> Fixer::attemptAt(const Site& site) const {
  if (site.root.index >= model_.nodeCapacity() || !model_[site.root].alive) return std::nullopt;
  Matcher matcher(model_, rule_);
  // A listed near miss, or else a closest attempt.
  const auto differences = static_cast<int>(site.differences.size());
  for (const SearchOptions& options :
       {SearchOptions{.budget = differenceBudget(rule_)},
        SearchOptions{
            .budget = differences, .anyDistance = true, .through = site.nodes.front(), .stepLimit = stepLimit}}) {
    std::optional<Attempt> attempt = matcher.nearest(site.root, options);
    if (attempt && attempt->nodeIds(model_) == site.nodes) return attempt;
  }
  return std::nullopt;
}

std::unique_ptr<Fixer::Variant> Fixer::tryText(std::string text, const std::vector<NodeId>& nodes, int budget) const {
  const Source& source = *rule_.span.source;
  auto variant = std::make_unique<Variant>(Source{source.name, std::move(text)});
  Diagnostics diagnostics;
  variant->syntax = (source.name == querySourceName ? parseQuery : parseFile)(variant->source, diagnostics);
  RuleSyntax* syntax = findNamed(variant->syntax.rules, rule_.name);
  if (!syntax) return nullptr;
  syntax->examples.clear();
  variant->definitions = library_.definitionsOf(source);
  for (const NamedPattern& pattern : variant->syntax.patterns) {
    variant->definitions.patterns[pattern.name] = &pattern;
    variant->definitions.homes[&pattern] = &variant->definitions;
  }
  variant->rule = compileRule(*syntax, variant->definitions, diagnostics);
  if (diagnostics.errorCount() > 0) return nullptr;

  // The change may have given the pattern another root.
  Matcher matcher(model_, variant->rule);
  for (int allowed = 0; allowed <= budget; ++allowed) {
    for (const NodeId root : std::views::reverse(nodes)) {
      throwIfStopped(checker_.stop);
      if (allowed == 0 && !admits(variant->rule.root().rootOps, model_[root].op)) continue;
      std::optional<Attempt> attempt = matcher.nearest(
          root, {.budget = allowed, .anyDistance = true, .through = nodes.front(), .stepLimit = stepLimit});
      // The right name may bring the nodes of its own line with it.
      const auto isLaid = [&](NodeId node) { return contains(mapped(attempt->nodes, &MatchedNode::node), node); };
      if (!attempt || !std::ranges::all_of(nodes, isLaid)) continue;
      variant->attempt = std::move(*attempt);
      return variant;
    }
  }
  return nullptr;
}

std::unique_ptr<Fixer::Variant> Fixer::improve(const Attempt& attempt, std::vector<std::string>& titles) const {
  const std::vector<NodeId> nodes = attempt.nodeIds(model_);
  const int faults = faultsInPattern(attempt);
  for (const Fault& fault : attempt.faults) {
    for (const authoring::Proposal& proposal : authoring::proposalsFor(model_, attempt, fault)) {
      auto variant = tryText(edited(attempt.rule->span.source->text, proposal.edits), nodes, faults - 1);
      if (!variant || faultsInPattern(variant->attempt) >= faults) continue;
      addOnce(titles, proposal.title);
      return variant;
    }
  }
  return nullptr;
}

Sites Fixer::matchesOf(Rule rule, bool withRewrite) const {
  rule.quiet = true;
  rule.hasRewrite = rule.hasRewrite && withRewrite;
  return mapped(scan(model_, rule, nullptr, checker_.stop).matches, &Site::nodes);
}

bool Fixer::measure(const Variant& mended, Fix& fix) {
  if (!fits_) fits_ = matchesOf(rule_, false);
  const Sites fits = matchesOf(mended.rule, false);
  fix.fitting = without(fits, *fits_).size();
  // Where the rule fits as many sites as it is, the odd site is another thing and no sign of a slip.
  if (!fits_->empty() && fix.fitting <= without(*fits_, fits).size()) return false;

  if (!matches_) matches_ = rule_.hasRewrite ? matchesOf(rule_, true) : *fits_;
  const Sites matches = rule_.hasRewrite ? matchesOf(mended.rule, true) : fits;
  fix.gained = without(matches, *matches_);
  std::ranges::sort(fix.gained);
  fix.lost = without(*matches_, matches).size();
  if (!rule_.hasRewrite) return true;
  fix.check = fix.remaining.empty() ? checkRewriteAt(mended) : Verification();
  return matches_->empty() || fix.check->result != Verification::Result::Different;
}

bool Fixer::sparesOtherRules(const Variant& mended, const Fix& fix) const {
  const auto isInRule = [&](const TextEdit& edit) {
    return edit.begin >= rule_.span.begin && edit.end <= rule_.span.end;
  };
  if (std::ranges::all_of(fix.edits, isInRule)) return true;
  return std::ranges::all_of(mended.syntax.rules, [&](RuleSyntax other) {
    if (other.name == rule_.name) return true;
    other.examples.clear();
    Diagnostics diagnostics;
    Rule before = compileRule(other, library_.definitionsOf(*rule_.span.source), diagnostics);
    Rule after = compileRule(other, mended.definitions, diagnostics);
    return diagnostics.errorCount() == 0 &&
           without(matchesOf(std::move(before), false), matchesOf(std::move(after), false)).empty();
  });
}

Verification Fixer::checkRewriteAt(const Variant& mended) {
  try {
    std::vector<Edit> edits;
    edits.push_back(applySite(model_, mended.rule, describe(model_, mended.attempt)));
    const Trial trial(model_, edits);
    return checkRewrite(model_, edits[0], checker_);
  } catch (const Error& error) {
    // Even a missing file of weights must not end a search that did without it.
    return {.reason = error.what()};
  }
}

}  // namespace graft
