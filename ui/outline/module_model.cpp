#include "ui/outline/module_model.h"

#include <array>

#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {

bool ModuleModel::show(std::shared_ptr<const Scene> scene, Framing framing) {
  const std::vector<Module>& modules = scene->picture().modules;
  std::vector<std::vector<ModuleId>> children(modules.size() + 1);
  std::vector<int> rows(modules.size(), -1);
  for (uint32_t i = 0; i < modules.size(); ++i) {
    if (modules[i].nodes == 0) continue;
    std::vector<ModuleId>& siblings = children[modules[i].parent ? modules[i].parent.index + 1 : 0];
    rows[i] = static_cast<int>(siblings.size());
    siblings.push_back({i});
  }
  const bool isNew = children != children_;
  if (isNew) beginResetModel();
  scene_ = std::move(scene);
  framing_ = std::move(framing);
  children_ = std::move(children);
  rows_ = std::move(rows);
  if (isNew) endResetModel();
  return isNew;
}

void ModuleModel::setTallies(std::vector<Tally> tallies) {
  tallies_ = std::move(tallies);
  // A view repaints all that it shows for any change of several rows.
  if (rowCount() > 0) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

ModuleId ModuleModel::moduleAt(const QModelIndex& index) {
  return index.isValid() ? ModuleId{static_cast<uint32_t>(index.internalId())} : ModuleId();
}

QModelIndex ModuleModel::indexOf(ModuleId module) const {
  for (const ModuleId around : outwardsFrom(modules(), module)) {
    if (rows_[around.index] >= 0) return createIndex(rows_[around.index], 0, quintptr{around.index});
  }
  return {};
}

QModelIndex ModuleModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  return createIndex(row, column, quintptr{childrenOf(moduleAt(parent))[row].index});
}

QModelIndex ModuleModel::parent(const QModelIndex& child) const {
  return child.isValid() ? indexOf(modules()[moduleAt(child).index].parent) : QModelIndex();
}

int ModuleModel::rowCount(const QModelIndex& parent) const {
  return parent.column() > 0 ? 0 : static_cast<int>(childrenOf(moduleAt(parent)).size());
}

QString ModuleModel::textOf(ModuleId id, int column) const {
  const Module& module = modules()[id.index];
  if (column == 0) {
    const bool isStack = module.kind == Module::Kind::Stack && module.parts > 1;
    return qt(module.name) + (isStack ? QString("  × %1").arg(module.parts) : QString());
  }
  const Tally tally = id.index < tallies_.size() ? tallies_[id.index] : Tally();
  const uint32_t count = std::array{module.nodes, tally.matches, tally.nearMisses}[column - 1];
  return count == 0 ? QString() : shortCount(count);
}

QVariant ModuleModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const ModuleId id = moduleAt(index);
  const Module& module = modules()[id.index];
  switch (role) {
    case Qt::DisplayRole: return textOf(id, index.column());
    case Qt::TextAlignmentRole:
      return QVariant::fromValue(Qt::AlignVCenter | (index.column() == 0 ? Qt::AlignLeft : Qt::AlignRight));
    case Qt::ForegroundRole:
      return QBrush(colourOf(std::array{isClosed(id) || !isGroup(modules(), id) ? Tone::Plain : Tone::Accent,
                                        Tone::Faint, Tone::Good, Tone::Near}[index.column()]));
    case Qt::FontRole: return textFont(index.column() == 0 ? 13 : 12);
    case Qt::ToolTipRole:
      return tooltip(
          qt(graft::pathOf(modules(), id)) +
          (module.kind == Module::Kind::Found ? "\nFound from the graph's structure, and named after its operators"
                                              : "") +
          (isClosed(id) ? "\nDouble-click to expand it in the graph" : "\nDouble-click to collapse it in the graph"));
    default: return {};
  }
}

QVariant ModuleModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole) return QVariant::fromValue(Qt::AlignVCenter | Qt::AlignRight);
  return role == Qt::DisplayRole ? QStringList{"", "nodes", "match", "near"}.value(section) : QVariant();
}

}  // namespace graft::ui
