#include "ui/running/time_panel.h"

#include <QHeaderView>

#include "core/base/algorithm.h"
#include "core/session/session.h"
#include "ui/document/scene.h"
#include "ui/running/inputs_dialog.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

enum Grouping : uint8_t { ByNode, ByOperator, ByModule, ByRule };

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
  table_->setRootIsDecorated(false);
  table_->setTextElideMode(Qt::ElideMiddle);
  table_->header()->setSortIndicator(CostModel::Time, Qt::DescendingOrder);
  table_->setSortingEnabled(true);
  table_->header()->setToolTip("Click a column to sort by it, and to shade the graph by it.");
  for (const auto& [column, width] :
       {std::pair(CostModel::Time, 58), {CostModel::Arithmetic, 64}, {CostModel::Memory, 76}})
    table_->header()->resizeSection(column, width);

  head_->setContentsMargins(14, 12, 14, 6);
  head_->setSpacing(4);
  for (QWidget* part : std::initializer_list<QWidget*>{headline_, setup_, grouping_}) head_->addWidget(part);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(head_);
  column->addWidget(table_, 1);

  Document& document = shell.document();
  connect(&document, &Document::snapshotChanged, this, &TimePanel::followModel);
  connect(&document, &Document::inputsChanged, this, [this] {
    state_.clear();
    followModel();
  });
  connect(&document, &Document::viewChanged, this, [this] {
    if (grouping_->currentIndex() == ByModule) showTable();
  });
  connect(&document, &Document::activityChanged, this, [this] {
    if (isAwaited_ && shell_.document().isIdle()) take(nullptr, "Cancelled. Run › Profile measures it again.");
  });
  connect(grouping_, &QComboBox::currentIndexChanged, this, &TimePanel::showTable);
  connect(table_->header(), &QHeaderView::sortIndicatorChanged, this, &TimePanel::shade);
  connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& index) {
    if (!index.isValid() || model_.groupAt(index.row()).nodes.empty()) return;
    const std::vector<NodeId> nodes = model_.groupAt(index.row()).nodes;
    shell_.selection().pickNodes(nodes);
    if (nodes.size() == 1) shell_.selection().reveal(nodes);
  });
  take(nullptr, "Run › Profile shows where the time goes.");
}

void TimePanel::profile() {
  Shell::raise(this);
  isOpen_ = true;
  shell_.document().timeSteps();
  ask();
}

// Opening it measures nothing: a window that restores its panels must not start to run a model.
void TimePanel::setOpen(bool isOpen) {
  isOpen_ = isOpen && outcome_;
  shade();
}

void TimePanel::followModel() {
  const Status& status = shell_.document().status();
  if (outcome_ && state_ == stateOf(status)) {
    showTable();
    return;
  }
  isOpen_ &= !shell_.document().snapshot()->isPending;
  isOpen_ ? ask() : take(nullptr, "Run › Profile shows where the time goes.");
}

void TimePanel::ask() {
  take(nullptr, "Measuring…");
  isAwaited_ = true;
  state_ = stateOf(shell_.document().status());
  const auto work = [](Session& session, const std::stop_token& stop) {
    auto outcome = std::make_shared<Outcome>();
    try {
      outcome->profiles = session.project().profile(stop);
      outcome->costs = costsOf(outcome->profiles.models[0]);
    } catch (const Error& error) {
      outcome->failure = error.what();
    }
    return outcome;
  };
  shell_.document().query(this, Document::Kind::Check, "Profiling", work,
                          [this](const std::shared_ptr<Outcome>& outcome) {
                            outcome->failure.empty() ? take(outcome) : take(nullptr, sentence(outcome->failure) + ".");
                          });
}

void TimePanel::take(std::shared_ptr<const Outcome> outcome, const QString& remark) {
  isAwaited_ = false;
  outcome_ = std::move(outcome);
  const TimingSetup setup = outcome_ ? outcome_->profiles.setup : TimingSetup();
  headline_->setText(outcome_ ? qt(durationText(outcome_->profiles.models[0].seconds)) + " a run" : "No profile");
  setup_->setText(outcome_ ? qt(setup.text()) : remark);
  if (inputs_) inputs_->deleteLater();
  head_->insertWidget(2, inputs_ = inputsNote(shell_, setup.inputs, setup.guessedSizes));
  grouping_->setEnabled(outcome_ != nullptr);
  showTable();
  shade();
}

std::vector<CostGroup> TimePanel::groups() const {
  const Profile& profile = outcome_->profiles.models[0];
  if (grouping_->currentIndex() == ByNode) return costsByNode(profile);
  if (grouping_->currentIndex() == ByOperator) return costsByOperator(profile);
  std::vector<CostGroup> all;
  if (grouping_->currentIndex() == ByRule) {
    for (const FindingsPtr& findings : shell_.document().snapshot()->findings) {
      std::vector<NodeId> nodes;
      for (const Site& site : findings->matches) append(nodes, site.nodes);
      if (nodes.empty()) continue;
      all.push_back(
          groupOf(fmt::format("{} × {}", findings->rule->name, findings->matches.size()), nodes, outcome_->costs));
    }
  } else if (const std::shared_ptr<const Scene>& scene = shell_.document().scene()) {
    const std::vector<Module>& modules = scene->picture().modules;
    std::vector<std::vector<NodeId>> nodes(modules.size());
    for (const auto& [node, cost] : outcome_->costs) {
      for (const ModuleId module : outwardsFrom(modules, scene->moduleOf(node))) nodes[module.index].push_back(node);
    }
    for (uint32_t i = 0; i < modules.size(); ++i) {
      if (isGroup(modules, {i}) && !nodes[i].empty())
        all.push_back(groupOf(graft::pathOf(modules, {i}), std::move(nodes[i]), outcome_->costs));
    }
  }
  return all;
}

void TimePanel::showTable() {
  outcome_ ? model_.show(groups(), outcome_->profiles.models[0].seconds) : model_.show({}, 0);
}

void TimePanel::shade() {
  Marks marks;
  if (outcome_ && isOpen_) {
    const int column = table_->header()->sortIndicatorSection();
    Gauge gauge{.text = [column, total = outcome_->profiles.models[0].seconds](double amount) {
      return CostModel::textOf(amount, column, total);
    }};
    for (const auto& [node, cost] : outcome_->costs) gauge.amounts[node] = CostModel::amountOf(cost, column);
    marks.gauge = std::make_shared<const Gauge>(std::move(gauge));
  }
  shell_.selection().mark("time", std::move(marks));
}

}  // namespace graft::ui
