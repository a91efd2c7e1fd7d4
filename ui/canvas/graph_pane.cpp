#include "ui/canvas/graph_pane.h"

#include <ranges>

#include "ui/canvas/key_bar.h"
#include "ui/canvas/overview_strip.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {

GraphPane::GraphPane(Document& document, Selection& selection)
    : document_(document),
      selection_(selection),
      canvas_(new Canvas(document, selection)),
      bar_(new QHBoxLayout),
      trail_(new QHBoxLayout),
      key_(new KeyBar) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setSpacing(0);
  auto* trail = new QWidget;
  trail->setObjectName("trail");
  trail->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  trail->setLayout(trail_);
  trail_->setContentsMargins(8, 0, 8, 0);
  trail_->setSpacing(6);
  bar_->setContentsMargins(6, 2, 6, 2);
  bar_->addWidget(trail, 1);
  grid->addLayout(bar_, 0, 0, 1, 2);
  grid->addWidget(canvas_, 1, 0);
  grid->addWidget(new OverviewStrip(*canvas_, document, selection), 1, 1);
  grid->addWidget(key_, 2, 0, 1, 2);
  grid->setRowStretch(1, 1);
  grid->setColumnStretch(0, 1);
  connect(canvas_, &Canvas::moved, this, [this] {
    if (moduleForTrail() != trailEnd_) showTrail();
  });
  connect(&document, &Document::viewChanged, this, &GraphPane::showTrail);
  connect(&selection, &Selection::nodeChanged, this, &GraphPane::showTrail);
}

void GraphPane::addButtons(const QList<QAction*>& before, const QList<QAction*>& after) {
  for (QAction* action : std::views::reverse(before)) bar_->insertWidget(0, iconButton(action));
  for (QAction* action : after) bar_->addWidget(iconButton(action));
}

void GraphPane::paintEvent(QPaintEvent* /*event*/) { QPainter(this).fillRect(rect(), theme().canvas); }

ModuleId GraphPane::moduleForTrail() const {
  const ModuleId picked = canvas_->currentModule();
  return qt(canvas_->scene().rectOf(picked)).intersects(canvas_->visibleArea()) ? picked : canvas_->moduleAroundView();
}

void GraphPane::showTrail() {
  trailEnd_ = moduleForTrail();
  while (const std::unique_ptr<QLayoutItem> item{trail_->takeAt(0)}) {
    if (QWidget* old = item->widget()) {
      old->hide();
      old->deleteLater();
    }
  }
  if (!document_.view()) return;
  const View& view = *document_.view();
  const auto add = [&](const std::string& name, std::function<void()> go) {
    if (trail_->count() > 0) trail_->addWidget(new ElidedLabel("›", Tone::Faint));
    auto* label = new ElidedLabel(qt(name), Tone::Faint);
    if (go) label->onClick(std::move(go));
    trail_->addWidget(label);
  };
  for (const Crumb& crumb : std::span(view.trail).first(view.trail.size() - 1))
    add(crumb.name, [this, graph = crumb.graph] { document_.show(graph); });
  add(view.trail.back().name, {});

  if (const std::optional<Isolation>& isolation = view.framing.isolation) {
    constexpr std::array names{"Only the neighbourhood", "Only what is upstream", "Only what is downstream"};
    QPushButton* chip = button(names[static_cast<size_t>(isolation->kind)] + QString("  ✕"),
                               [this, graph = view.framing.graph] { document_.show(graph); });
    chip->setObjectName("chip");
    chip->setToolTip("Show the whole graph again");
    trail_->addWidget(chip);
  } else {
    constexpr size_t mostShown = 3;
    const std::vector<Module>& modules = view.drawing.picture.modules;
    std::vector<ModuleId> path = outwardsFrom(modules, trailEnd_);
    std::erase_if(path, [&](ModuleId id) { return id != trailEnd_ && modules[id.index].kind == Module::Kind::Stack; });
    if (path.size() > mostShown) add("…", {});
    for (const ModuleId module : path | std::views::take(mostShown) | std::views::reverse)
      add(modules[module.index].name, [this, module] { selection_.pickModule(module); });
  }
  trail_->addStretch();
}

}  // namespace graft::ui
