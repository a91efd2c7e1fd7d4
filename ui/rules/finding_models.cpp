#include "ui/rules/finding_models.h"

#include "core/base/text.h"

namespace graft::ui {

size_t RuleModel::count(const LiveFindings& findings, int column) const {
  if (column == 1) return findings.matches.size();
  if (column == 2) return findings.nearMisses.size();
  const auto done = snapshot_->applied.find(findings.rule->name);
  return done == snapshot_->applied.end() ? 0 : done->second;
}

void RuleModel::show(std::shared_ptr<const Snapshot> snapshot, bool withIdle) {
  beginResetModel();
  snapshot_ = std::move(snapshot);
  groups_.clear();
  for (const FindingsPtr& shared : snapshot_->findings) {
    const LiveFindings& findings = *shared;
    const Source* source = findings.rule->span.source;
    if (!withIdle && source->builtIn && count(findings, 1) + count(findings, 2) + count(findings, 3) == 0) continue;
    const auto group = std::ranges::find_if(
        groups_, [&](const auto& rules) { return rules[0]->rule->span.source->name == source->name; });
    (group == groups_.end() ? groups_.emplace_back() : *group).push_back(&findings);
  }
  // The user's own files come first, and the clean-ups, which need no thought, last.
  std::ranges::stable_sort(groups_, {}, [](const auto& rules) {
    const Rule& rule = *rules[0]->rule;
    return !rule.span.source->builtIn ? 0 : rule.isPass || rule.topic == "noops" ? 2 : 1;
  });
  endResetModel();
}

GroupedModel::Place RuleModel::find(const LiveFindings* findings) const {
  for (int group = 0; group < groupCount(); ++group) {
    const auto found = std::ranges::find(groups_[group], findings);
    if (found != groups_[group].end()) return {group, static_cast<int>(found - groups_[group].begin())};
  }
  return {};
}

GroupedModel::Cell RuleModel::cell(Place place, int column) const {
  const LiveFindings* findings = findingsAt(place);
  const Rule& rule = *(findings ? findings : groups_[place.group][0])->rule;
  if (column == 0) {
    if (!findings) return {qt(rule.topic), Tone::Plain, true, qt(rule.span.source->name)};
    return {qt(rule.name), findings->matches.empty() && findings->nearMisses.empty() ? Tone::Faint : Tone::Plain, false,
            qt(rule.name + "\n" + rule.doc)};
  }
  size_t total = 0;
  for (const LiveFindings* item : groups_[place.group])
    total += !findings || item == findings ? count(*item, column) : 0;
  return {total == 0 ? QString() : QString::number(total),
          column == 1   ? Tone::Good
          : column == 2 ? Tone::Near
                        : Tone::Faint,
          column != 3};
}

void SiteModel::show(std::shared_ptr<const Snapshot> snapshot, const LiveFindings* findings) {
  beginResetModel();
  snapshot_ = std::move(snapshot);
  findings_ = findings;
  endResetModel();
}

int SiteModel::groupCount() const {
  return findings_ ? static_cast<int>(findings_->causes.size()) + (findings_->matches.empty() ? 0 : 1) : 0;
}

const LiveCause* SiteModel::causeOf(int group) const {
  const int index = group - (findings_->matches.empty() ? 0 : 1);
  return index < 0 ? nullptr : &findings_->causes[index];
}

int SiteModel::rowsIn(int group) const {
  return static_cast<int>(causeOf(group) ? causeOf(group)->sites.size() : findings_->matches.size());
}

const Site* SiteModel::siteAt(Place place) const {
  if (place.group < 0) return nullptr;
  const int row = std::max(place.row, 0);
  return causeOf(place.group) ? &causeOf(place.group)->sites[row] : &findings_->matches[row];
}

GroupedModel::Place SiteModel::find(const Site& site) const {
  for (int group = 0; group < groupCount(); ++group) {
    for (int row = 0; row < rowsIn(group); ++row) {
      if (siteAt({group, row})->nodes == site.nodes) return {group, row};
    }
  }
  return {};
}

GroupedModel::Cell SiteModel::cell(Place place, int /*column*/) const {
  const LiveCause* cause = causeOf(place.group);
  if (place.row < 0) {
    const QString text = qt(cause ? fmt::format("△ {} × {}", cause->sites.size(), cause->text)
                                  : "✓ " + counted(findings_->matches.size(), "match", "matches"));
    return {text, cause ? Tone::Near : Tone::Good, false, text};
  }
  const Site& site = *siteAt(place);
  const std::string rivals = site.rivals.empty() ? "" : "\nCompetes with " + joinWords(site.rivals, "and");
  return {qt((site.rivals.empty() ? "" : "⇄ ") + site.name), Tone::Plain, false,
          qt(site.name + (site.scope.empty() ? "" : "\nIn " + site.scope) + rivals)};
}

}  // namespace graft::ui
