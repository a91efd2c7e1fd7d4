#include "ui/rules/finding_models.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "ui/style/theme.h"

namespace graft::ui {

size_t RuleModel::count(const LiveFindings& findings, int column) const {
  if (column == 1) return findings.matches.size();
  if (column == 2) return findings.openCount();
  const auto done = snapshot_->applied.find(findings.rule->name);
  return done == snapshot_->applied.end() ? 0 : done->second;
}

void RuleModel::show(std::shared_ptr<const Snapshot> snapshot, bool withIdle) {
  beginResetModel();
  snapshot_ = std::move(snapshot);
  groups_.clear();
  const auto add = [&](const LiveFindings& findings) {
    const auto group = std::ranges::find_if(groups_, [&](const auto& rules) {
      return rules[0]->rule->span.source->name == findings.rule->span.source->name;
    });
    (group == groups_.end() ? groups_.emplace_back() : *group).push_back(&findings);
  };
  const auto needsAttention = [&](const LiveFindings* findings) {
    return findings->openCount() > 0 || snapshot_->stayingOf(findings->rule->name);
  };
  std::vector<const LiveFindings*> finished;
  for (const FindingsPtr& findings : snapshot_->findings) {
    const Rule& rule = *findings->rule;
    const bool isBusy = count(*findings, 1) + findings->nearMisses.size() + count(*findings, 3) > 0 ||
                        needsAttention(findings.get()) ||
                        (snapshot_->forecast && snapshot_->forecast->applied.contains(rule.name));
    const bool isFinished = rule.span.source->builtIn && !withIdle && count(*findings, 3) > 0 &&
                            findings->matches.empty() && !needsAttention(findings.get());
    if (isFinished) {
      finished.push_back(findings.get());
    } else if (withIdle || !rule.span.source->builtIn || isBusy) {
      add(*findings);
    }
  }
  for (const FindingsPtr& findings : snapshot_->switchedOff) add(*findings);
  // A rule keeps its place when it is switched.
  for (auto& rules : groups_)
    std::ranges::sort(rules, {}, [](const LiveFindings* findings) { return findings->rule->span.begin; });
  // The user's own files come first, and the clean-ups, which need no thought, last.
  std::ranges::stable_sort(groups_, {}, [&](const auto& rules) {
    const Rule& rule = *rules[0]->rule;
    if (!rule.span.source->builtIn) return std::pair<int, std::string>();
    return std::pair(std::ranges::any_of(rules, needsAttention) ? 1
                     : rule.isPass || rule.topic == "noops"     ? 3
                                                                : 2,
                     rule.topic);
  });
  finishedGroup_ = finished.empty() ? -1 : groupCount();
  if (!finished.empty()) groups_.push_back(std::move(finished));
  endResetModel();
}

GroupedModel::Place RuleModel::find(const LiveFindings* findings) const {
  for (int group = 0; group < groupCount(); ++group) {
    const auto found = std::ranges::find(groups_[group], findings);
    if (found != groups_[group].end()) return {group, static_cast<int>(found - groups_[group].begin())};
  }
  return {};
}

const LiveFindings* RuleModel::switchAt(const QModelIndex& index) const {
  const LiveFindings* findings = index.column() == 0 ? findingsAt(placeOf(index)) : nullptr;
  // A search goes with the text in the search box.
  return findings && findings->rule->span.source->name != "<query>" ? findings : nullptr;
}

Qt::ItemFlags RuleModel::flags(const QModelIndex& index) const {
  return GroupedModel::flags(index).setFlag(Qt::ItemIsUserCheckable, switchAt(index) != nullptr);
}

QVariant RuleModel::data(const QModelIndex& index, int role) const {
  // Every built-in name is whole at the panel's first width.
  constexpr size_t longName = 26;
  if (const LiveFindings* named = role == Qt::FontRole && index.column() == 0 ? findingsAt(placeOf(index)) : nullptr)
    return textFont(named->rule->name.size() >= longName ? 11 : 12);
  const LiveFindings* findings = role == Qt::CheckStateRole ? switchAt(index) : nullptr;
  return findings ? QVariant(isOn(*findings) ? Qt::Checked : Qt::Unchecked) : GroupedModel::data(index, role);
}

bool RuleModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  const LiveFindings* findings = role == Qt::CheckStateRole ? switchAt(index) : nullptr;
  if (findings) onSwitch_(findings->rule->name, value.toInt() == Qt::Checked);
  return findings != nullptr;
}

GroupedModel::Cell RuleModel::nearCell(const LiveFindings& findings) const {
  if (const LiveFindings* staying = snapshot_->stayingOf(findings.rule->name)) {
    const size_t sites = staying->nearMisses.size();
    return {"→" + shortCount(sites), Tone::Near, true,
            qt("Apply all will leave " + counted(sites, "near miss", "near misses"))};
  }
  const size_t sites = findings.nearMisses.size();
  if (sites == 0) return {};
  return {"(" + shortCount(sites) + ")", Tone::Faint, false,
          qt("Apply all settles " + counted(sites, "near miss", "near misses"))};
}

GroupedModel::Cell RuleModel::cell(Place place, int column) const {
  const LiveFindings* findings = findingsAt(place);
  const Rule& rule = *(findings ? findings : groups_[place.group][0])->rule;
  if (column == 0) {
    if (!findings && place.group == finishedGroup_) return {"finished", Tone::Faint, true, "These have no site left."};
    if (!findings) return {qt(rule.topic), Tone::Plain, true, qt(rule.span.source->name)};
    const bool isIdle = findings->matches.empty() && findings->openCount() == 0 && !snapshot_->stayingOf(rule.name);
    return {qt(rule.name), isIdle ? Tone::Faint : Tone::Plain, false, qt(rule.name + "\n" + rule.doc)};
  }
  if (findings && column == 2 && findings->openCount() == 0) return nearCell(*findings);
  size_t total = 0;
  for (const LiveFindings* item : groups_[place.group])
    total += !findings || item == findings ? count(*item, column) : 0;
  return {total == 0 ? QString() : shortCount(total),
          column == 1   ? Tone::Good
          : column == 2 ? Tone::Near
                        : Tone::Faint,
          column != 3};
}

void SiteModel::show(std::shared_ptr<const Snapshot> snapshot, const LiveFindings* findings) {
  beginResetModel();
  snapshot_ = std::move(snapshot);
  findings_ = findings;
  causes_.clear();
  if (findings) causes_ = mapped(findings->causes, [](const LiveCause& cause) { return &cause; });
  if (const LiveFindings* staying = findings ? snapshot_->stayingOf(findings->rule->name) : nullptr) {
    for (const LiveCause& cause : staying->causes) {
      if (cause.sites.front().isForecast) causes_.push_back(&cause);
    }
  }
  ends_ = {};
  for (int group = 0; group < groupCount(); ++group) {
    for (int row = 0; row < rowsIn(group); ++row) ends_.add(siteAt({group, row})->name);
  }
  std::ranges::stable_partition(causes_, [](const LiveCause* cause) { return cause->settledBy.empty(); });
  endResetModel();
}

bool SiteModel::shows(const Snapshot* snapshot, const LiveFindings* findings) const {
  if (findings != findings_) return false;
  return !findings || snapshot->stayingOf(findings->rule->name) == snapshot_->stayingOf(findings->rule->name);
}

int SiteModel::groupCount() const {
  return findings_ ? static_cast<int>(causes_.size()) + (findings_->matches.empty() ? 0 : 1) : 0;
}

const LiveCause* SiteModel::causeOf(int group) const {
  const int index = group - (findings_->matches.empty() ? 0 : 1);
  return index < 0 ? nullptr : causes_[index];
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
      const Site& listed = *siteAt({group, row});
      if (listed.nodes == site.nodes && listed.isForecast == site.isForecast) return {group, row};
    }
  }
  return {};
}

GroupedModel::Cell SiteModel::cell(Place place, int /*column*/) const {
  const LiveCause* cause = causeOf(place.group);
  if (place.row < 0 && isSettled(place.group)) {
    const std::string settlement = settlementText(*findings_->rule, cause->settledBy, cause->sites.size());
    return {qt(fmt::format("{} settled: {}", cause->sites.size(), settlement)), Tone::Faint, false,
            qt(settlement + ".\nAs the model is now, " + cause->text + ".")};
  }
  if (place.row < 0) {
    const std::string_view when = cause && cause->sites.front().isForecast ? "after Apply all: " : "";
    const QString text = qt(cause ? fmt::format("△ {} × {}{}", cause->sites.size(), when, cause->text)
                                  : "✓ " + counted(findings_->matches.size(), "match", "matches"));
    return {text, cause ? Tone::Near : Tone::Good, false, text};
  }
  const Site& site = *siteAt(place);
  const std::string rivals = site.rivals.empty() ? "" : "\nCompetes with " + joinWords(site.rivals, "and");
  return {qt((site.rivals.empty() ? "" : "⇄ ") + ends_.shortened(site.name)),
          site.isSettled() ? Tone::Faint : Tone::Plain, false,
          qt(site.name + (site.scope.empty() ? "" : "\nIn " + site.scope) + rivals)};
}

}  // namespace graft::ui
