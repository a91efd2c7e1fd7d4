#include "ui/diff/diff_panes.h"

#include <QScopedValueRollback>

#include "ui/style/controls.h"

namespace graft::ui {
namespace {

/// How far the nodes around `point` have to move to lie on their partners. Near ones count most, which makes the
/// other pane glide, not jump, across a part that only one side has.
std::optional<QPointF> shiftAt(QPointF point, const Scene& from, const Scene& to,
                               const std::unordered_map<NodeId, NodeId>& partners) {
  constexpr double softness = 120;
  for (const double reach : {800.0, 8000.0, 80000.0}) {
    QPointF sum;
    double total = 0;
    for (const uint32_t box : from.boxesNear({point.x(), point.y() - reach, 1, 2 * reach})) {
      const auto partner = from.box(box).kind == Box::Kind::Node ? partners.find(from.box(box).node) : partners.end();
      const std::optional<uint32_t> other = partner == partners.end() ? std::nullopt : to.boxOf(partner->second);
      if (!other) continue;
      const QPointF centre = from.rectOf(box).center();
      const double square = QPointF::dotProduct(centre - point, centre - point) + softness * softness;
      sum += (to.rectOf(*other).center() - centre) / (square * square);
      total += 1 / (square * square);
    }
    if (total > 0) return QPointF(sum.x() / total, sum.y() / total);
  }
  return std::nullopt;
}

std::string errorText(double error) {
  if (error < 0.001) return fmt::format("{:.0e}", error);
  return error >= 10 ? "> 999%" : fmt::format("{:.{}f}%", 100 * error, error < 0.0995 ? 1 : 0);
}

}  // namespace

IndexedDiff::IndexedDiff(SideBySide diff) : SideBySide(std::move(diff)) {
  for (size_t side = 0; side < halves.size(); ++side) {
    for (const auto& [graph, drawing] : halves[side].drawings)
      scenes[side][graph] = std::make_shared<const Scene>(drawing);
  }
}

class DiffPanes::Pane : public GraphView {
 public:
  using GraphView::setScene;
  using GraphView::sharedScene;
};

DiffPanes::DiffPanes(const std::array<QWidget*, 2>& headers) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setVerticalSpacing(0);
  grid->setHorizontalSpacing(6);
  for (size_t side = 0; side < panes_.size(); ++side) {
    const auto column = static_cast<int>(side);
    panes_[side] = new Pane;
    scopes_[side] = new ElidedLabel({}, Tone::Faint);
    auto* header = new QHBoxLayout;
    header->setContentsMargins(6, 0, 6, 6);
    header->addWidget(headers[side]);
    header->addWidget(scopes_[side], 1);
    grid->addLayout(header, 0, column);
    grid->addWidget(panes_[side], 1, column);
    grid->setColumnStretch(column, 1);
    connect(panes_[side], &GraphView::moved, this, [this, side] { lead(side); });
    connect(panes_[side], &GraphView::boxClicked, this, [this, side](const Box& box) {
      if (!diff_ || box.kind != Box::Kind::Node) return;
      const auto found = diff_->halves[side].changes.find(box.node);
      if (found != diff_->halves[side].changes.end()) Q_EMIT changeClicked(found->second);
    });
  }
  grid->setRowStretch(1, 1);
}

GraphView& DiffPanes::view(DiffSide side) const { return *panes_[static_cast<size_t>(side)]; }

void DiffPanes::show(std::shared_ptr<const IndexedDiff> diff, const QString& hint) {
  const QScopedValueRollback placing(placing_, true);
  diff_ = std::move(diff);
  gauges_ = {};
  for (size_t side = 0; side < panes_.size(); ++side) {
    panes_[side]->setHint(hint);
    panes_[side]->setMarks({});
    panes_[side]->setScene(nullptr);
    scopes_[side]->clear();
    if (diff_) showGraph(side, Model::mainGraph);
  }
}

void DiffPanes::showGraph(size_t side, GraphId graph) {
  const std::shared_ptr<const Scene>& scene = diff_->scenes[side].at(graph);
  if (panes_[side]->sharedScene() == scene) return;
  const std::string& scope = diff_->halves[side].scopes.at(graph);
  scopes_[side]->setText(scope.empty() ? QString() : "in " + qt(scope));
  panes_[side]->setScene(scene);
  if (!scene->isEmpty()) panes_[side]->showStart();
}

void DiffPanes::showChange(size_t index) { showSpots(diff_->changes[index].spots, Tint::Accent); }

void DiffPanes::showErrors(const ValueComparison* values) {
  std::array<SideBySide::Spot, 2> spots;
  gauges_ = {};
  for (size_t side = 0; values && side < panes_.size(); ++side) {
    Gauge gauge{.kind = Gauge::Kind::Error, .text = errorText};
    for (const ValueComparison::Pair& pair : values->pairs)
      gauge.amounts[pair.nodes[side]] = std::max(gauge.amounts[pair.nodes[side]], pair.error);
    gauges_[side] = std::make_shared<const Gauge>(std::move(gauge));
    if (values->first) spots[side].nodes = {values->firstPair.nodes[side]};
  }
  showSpots(spots, Tint::Bad);
}

void DiffPanes::showSpots(const std::array<SideBySide::Spot, 2>& spots, Tint tint) {
  const QScopedValueRollback placing(placing_, true);
  for (size_t side = 0; side < panes_.size(); ++side) {
    const SideBySide::Spot& spot = spots[side];
    showGraph(side, spot.graph);
    // Errors and removed nodes have one colour.
    Marks marks = gauges_[side] ? Marks{.gauge = gauges_[side]} : diff_->halves[side].marks;
    if (!spot.nodes.empty()) marks.frames.emplace_back(spot.nodes, tint);
    panes_[side]->setMarks(std::move(marks));
    panes_[side]->showNodes(spot.nodes);
  }
  const double zoom = std::min(panes_[0]->zoom(), panes_[1]->zoom());
  for (Pane* pane : panes_) pane->lookAt(pane->centre(), zoom);
}

void DiffPanes::lead(size_t side) {
  const Pane& leader = *panes_[side];
  Pane& follower = *panes_[1 - side];
  if (placing_ || !diff_ || follower.scene().isEmpty()) return;
  const QScopedValueRollback placing(placing_, true);
  const std::optional<QPointF> shift =
      shiftAt(leader.centre(), leader.scene(), follower.scene(), diff_->halves[side].partners);
  follower.lookAt(shift ? leader.centre() + *shift : follower.centre(), leader.zoom());
}

}  // namespace graft::ui
