#include "ui/diff/change_model.h"

#include "core/base/names.h"

namespace graft::ui {

void ChangeModel::show(std::shared_ptr<const SideBySide> diff) {
  beginResetModel();
  diff_ = std::move(diff);
  endResetModel();
}

GroupedModel::Place ChangeModel::placeOfChange(size_t index) const {
  return {static_cast<int>(diff_->changes[index].group), static_cast<int>(diff_->changes[index].hunk)};
}

std::optional<size_t> ChangeModel::changeAt(Place place) const {
  if (!diff_ || !isOfNodes(place.group)) return std::nullopt;
  return diff_->changesOfGroups[place.group][std::max(place.row, 0)];
}

int ChangeModel::groupCount() const {
  return diff_ ? static_cast<int>(diff_->diff.groups.size()) + (diff_->diff.interface.empty() ? 0 : 1) : 0;
}

int ChangeModel::rowsIn(int group) const {
  return static_cast<int>(isOfNodes(group) ? diff_->diff.groups[group].hunks.size() : diff_->diff.interface.size());
}

GroupedModel::Cell ChangeModel::cell(Place place, int column) const {
  if (column == 1) return {place.row < 0 ? QString::number(rowsIn(place.group)) : QString(), Tone::Plain, true};
  const ModelDiff& diff = diff_->diff;
  if (place.row < 0) {
    const QString title = isOfNodes(place.group) ? qt(diff.groups[place.group].title) : "Interface and versions";
    return {title, Tone::Plain, false, title};
  }
  if (!isOfNodes(place.group)) {
    const QString text = qt(diff.interface[place.row].text());
    return {text, Tone::Faint, false, text};
  }
  constexpr size_t longestName = 36;
  const ModelDiff::NodeRef& site = diff.groups[place.group].hunks[place.row].place();
  ModelDiff::NodeRef brief = site;
  brief.name = briefName(site.name, longestName);
  return {qt(brief.text()), Tone::Faint, false, qt(site.text())};
}

}  // namespace graft::ui
