#include "ui/running/time_panel.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/session/session.h"
#include "ui/document/scene.h"
#include "ui/running/inputs_dialog.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

enum Grouping : uint8_t { ByNode, ByOperator, ByModule, ByRule };

constexpr const char* howToProfile = "Run › Profile shows where the time goes.";

/// Other rules give another snapshot too, but leave the time as it is.
std::string stateOf(const Status& status) { return fmt::format("{} {}", status.opening, status.state); }

}  // namespace

TimePanel::TimePanel(Shell& shell) : shell_(shell) {
  setObjectName("time");
  setProperty("startsClosed", true);
  setProperty("keepsFront", true);
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  headline_->setFont(textFont(14, true));
  grouping_->setObjectName("grouping");
  grouping_->setAccessibleName("Grouping");
  grouping_->addItems({"By node", "By operator", "By module", "By the matches of each rule"});

  head_->setContentsMargins(14, 12, 14, 6);
  head_->setSpacing(6);
  for (QWidget* part : std::initializer_list<QWidget*>{headline_, setup_, grouping_}) head_->addWidget(part);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(head_);
  column->addWidget(table_, 1);
  column->addStretch();

  Document& document = shell.document();
  // The new graph is drawn long before its sites have been found.
  connect(&document, &Document::statusChanged, this, [this] {
    if (outcome_ && state_ != stateOf(shell_.document().status())) say("No profile", howToProfile);
  });
  connect(&document, &Document::snapshotChanged, this, &TimePanel::followModel);
  connect(&document, &Document::inputsChanged, this, [this] {
    state_.clear();
    followModel();
  });
  connect(&document, &Document::viewChanged, this, [this] {
    if (grouping_->currentIndex() == ByModule) showTable();
  });
  connect(&document, &Document::activityChanged, this, [this] {
    if (isAwaited_ && shell_.document().isIdle()) say("No profile", "It was cancelled. Run › Profile starts again.");
  });
  connect(grouping_, &QComboBox::currentIndexChanged, this, [this] {
    table_->clearSelection();
    showTable();
    table_->scrollToTop();
  });
  connect(table_->header(), &QHeaderView::sortIndicatorChanged, this, &TimePanel::shade);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
    if (!rows.isEmpty()) pick(rows[0].topLeft());
  });
  connect(&shell.selection(), &Selection::nodePicked, this, &TimePanel::followNode);
  say("No profile", howToProfile);
}

void TimePanel::profile() {
  shell_.showInCentre(nullptr);
  Shell::raise(this);
  isOpen_ = true;
  ask();
}

// Opening it measures nothing: a window that restores its panels must not start to run a model.
void TimePanel::setOpen(bool isOpen) {
  isOpen_ = isOpen && (outcome_ || isAwaited_);
  shade();
}

void TimePanel::followModel() {
  const Status& status = shell_.document().status();
  if (outcome_ && state_ == stateOf(status)) {
    showTable();
    return;
  }
  isOpen_ &= !shell_.document().snapshot()->isPending;
  isOpen_ ? ask() : say("No profile", howToProfile);
}

void TimePanel::ask() {
  say("Measuring…", {});
  isAwaited_ = true;
  state_ = stateOf(shell_.document().status());
  const auto work = [](Session& session, const std::stop_token& stop) {
    auto outcome = std::make_shared<Outcome>();
    outcome->choice = session.project().inputChoice();
    try {
      outcome->profiles = session.project().profile(stop);
      outcome->costs = costsOf(outcome->profiles.models[0]);
    } catch (const Error& error) {
      outcome->failure = error.what();
    }
    return outcome;
  };
  shell_.document().query(this, Document::Kind::Check, "Profiling", work,
                          [this](const std::shared_ptr<Outcome>& outcome) { take(outcome); });
  // That takes far longer, and asking for it now puts it behind the profile.
  shell_.document().timeSteps();
}

void TimePanel::take(std::shared_ptr<const Outcome> outcome) {
  constexpr double leastNamedShare = 0.01;
  if (!outcome->failure.empty()) {
    say("It cannot be timed", sentence(outcome->failure) + ".", Tone::Bad);
    showInputs(inputsNote(shell_, {}, false, {}));
    return;
  }
  const TimingSetup& setup = outcome->profiles.setup;
  const Profile& profile = outcome->profiles.models[0];
  std::string remark = setup.text();
  if (profile.untraced >= leastNamedShare)
    remark += fmt::format("\n{:.0f}% of the time leads to no node", 100 * profile.untraced);
  say(qt(durationText(profile.seconds)) + " a run", qt(remark));
  if (!setup.inputs.empty()) showInputs(inputsNote(shell_, setup.inputs, setup.guessedSizes, outcome->choice));
  outcome_ = std::move(outcome);
  showTable();
  shade();
}

void TimePanel::say(const QString& headline, const QString& remark, Tone tone) {
  isAwaited_ = false;
  outcome_ = nullptr;
  headline_->setText(headline);
  setup_->setText(remark);
  setTone(setup_, tone);
  showInputs(nullptr);
  showTable();
  shade();
}

void TimePanel::showInputs(QWidget* note) {
  if (QWidget* old = std::exchange(inputs_, note)) {
    old->hide();
    old->deleteLater();
  }
  if (note) head_->insertWidget(2, note);
}

std::vector<CostGroup> TimePanel::modules() const {
  const std::shared_ptr<const Scene>& scene = shell_.document().scene();
  if (!scene) return {};
  const std::vector<Module>& modules = scene->picture().modules;
  std::vector<std::vector<NodeId>> nodes(modules.size());
  for (const auto& [node, cost] : outcome_->costs) {
    for (const ModuleId module : outwardsFrom(modules, scene->moduleOf(node))) nodes[module.index].push_back(node);
  }
  std::vector<CostGroup> all;
  for (uint32_t i = 0; i < modules.size(); ++i) {
    const Module& module = modules[i];
    if (!isGroup(modules, {i}) || nodes[i].empty()) continue;
    CostGroup& group = all.emplace_back(groupOf(module.name, std::move(nodes[i]), outcome_->costs));
    if (module.kind == Module::Kind::Stack) group.name += fmt::format(" × {}", module.parts);
    // A member's name says which stack it is of.
    ModuleId around = module.parent;
    if (around && modules[around.index].kind == Module::Kind::Stack) around = modules[around.index].parent;
    if (around) group.detail = "in " + graft::pathOf(modules, around);
  }
  return all;
}

std::vector<CostGroup> TimePanel::groups() const {
  const Profile& profile = outcome_->profiles.models[0];
  if (grouping_->currentIndex() == ByNode) return costsByNode(profile);
  if (grouping_->currentIndex() == ByOperator) return costsByOperator(profile);
  if (grouping_->currentIndex() == ByModule) return modules();
  std::vector<CostGroup> all;
  for (const FindingsPtr& findings : shell_.document().snapshot()->findings) {
    std::vector<NodeId> nodes;
    for (const Site& site : findings->matches) append(nodes, site.nodes);
    if (nodes.empty()) continue;
    all.push_back(groupOf(findings->rule->name, nodes, outcome_->costs));
    all.back().detail = fmt::format("× {}", findings->matches.size());
  }
  return all;
}

// Opening a module or switching a rule must not lose the user's place in the table.
void TimePanel::showTable() {
  const QScopedValueRollback following(isFollowing_, true);
  const QModelIndex picked = table_->selectionModel()->selectedRows().value(0);
  const std::vector<NodeId> nodes = picked.isValid() ? model_.groupAt(picked.row()).nodes : std::vector<NodeId>();
  outcome_ ? model_.show(groups(), outcome_->profiles.models[0].seconds) : model_.show({}, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{grouping_, table_}) part->setVisible(outcome_ != nullptr);
  if (picked.isValid() && picked.row() < model_.rowCount({}) && model_.groupAt(picked.row()).nodes == nodes)
    table_->setCurrentIndex(model_.index(picked.row(), 0));
}

void TimePanel::pick(const QModelIndex& row) {
  if (isFollowing_) return;
  const QScopedValueRollback following(isFollowing_, true);
  const std::vector<NodeId> nodes = model_.groupAt(row.row()).nodes;
  shell_.selection().pickNodes(nodes);
  if (nodes.size() == 1) shell_.selection().reveal(nodes);
}

void TimePanel::followNode() {
  if (isFollowing_) return;
  const QScopedValueRollback following(isFollowing_, true);
  table_->clearSelection();
  for (int row = 0; row < model_.rowCount({}); ++row) {
    if (!contains(model_.groupAt(row).nodes, shell_.selection().node())) continue;
    table_->setCurrentIndex(model_.index(row, 0));
    return;
  }
}

void TimePanel::shade() {
  Marks marks;
  if (outcome_ && isOpen_) {
    const int column = model_.measure();
    Gauge gauge{.text = [column, total = outcome_->profiles.models[0].seconds](double amount) {
      return CostModel::textOf(amount, column, total);
    }};
    for (const auto& [node, cost] : outcome_->costs) gauge.amounts[node] = CostModel::amountOf(cost, column);
    marks.gauge = std::make_shared<const Gauge>(std::move(gauge));
  }
  shell_.selection().mark("time", std::move(marks));
}

}  // namespace graft::ui
