#include "ui/history/step_panel.h"

#include <QHeaderView>
#include <QSplitter>

#include "core/base/algorithm.h"
#include "core/project/illustration.h"
#include "core/session/session.h"
#include "ui/style/theme.h"
#include "ui/widgets/graph_view.h"

namespace graft::ui {
namespace {

/// Shows all of a drawing, however small that makes it.
class Thumbnail : public GraphView {
 protected:
  void resizeEvent(QResizeEvent* event) override {
    GraphView::resizeEvent(event);
    if (!scene().isEmpty()) fit();
  }
};

}  // namespace

void RewriteModel::show(const std::vector<RewriteNote>& rewrites) {
  beginResetModel();
  groups_.clear();
  std::unordered_map<std::string_view, size_t> groupOf;
  for (const RewriteNote& rewrite : rewrites) {
    const auto [entry, isNew] = groupOf.try_emplace(rewrite.rule, groups_.size());
    (isNew ? groups_.emplace_back() : groups_[entry->second]).push_back(rewrite);
  }
  endResetModel();
}

GroupedModel::Cell RewriteModel::cell(Place place, int column) const {
  const RewriteNote* rewrite = rewriteAt(place);
  if (!rewrite)
    return {column == 0 ? qt(groups_[place.group][0].rule) : QString::number(rowsIn(place.group)), Tone::Plain, true};
  if (column == 1) return {QString("#%1").arg(rewrite->index + 1), Tone::Faint, false, "Its turn in the step"};
  const std::string site = rewrite->site.empty() ? "the whole model" : rewrite->site;
  const QString name = qt(rewrite->scope.empty() ? site : site + " in " + rewrite->scope);
  return {name, Tone::Plain, false, name + "\n" + qt(rewrite->change)};
}

StepPanel::StepPanel(Document& document, Selection& selection)
    : document_(document),
      selection_(selection),
      title_(paragraph({}, Tone::Plain, true)),
      list_(listOf(model_, "rewrites")),
      details_(new QWidget),
      change_(paragraph({})),
      views_{new Thumbnail, new Thumbnail} {
  setObjectName("step");
  setProperty("keepsFront", true);
  title_->setContentsMargins(14, 12, 14, 6);
  list_->setHeaderHidden(true);
  list_->header()->resizeSection(1, 64);

  auto* pictures = new QHBoxLayout;
  for (GraphView* view : views_) {
    view->setHint("No node");
    auto* half = new QVBoxLayout;
    half->setSpacing(2);
    half->addWidget(new ElidedLabel(view == views_[0] ? "Before" : "After", Tone::Faint));
    half->addWidget(view, 1);
    pictures->addLayout(half, 1);
  }
  auto* buttons = new QHBoxLayout;
  const auto add = [&](const QString& text, const QString& tip, std::function<void()> action) {
    QPushButton* added = button(text, std::move(action));
    added->setToolTip(tip);
    buttons->addWidget(added);
  };
  add("Go before", "Splits the step, and shows the model just before this rewrite.", [this] { goNextTo(false); });
  add("Go after", "Splits the step, and shows the model just after this rewrite.", [this] { goNextTo(true); });
  add("Leave out", "Drops this one rewrite, and makes the later ones again.", [this] {
    if (const RewriteNote* rewrite = chosen()) Q_EMIT dropWanted(rewrite->step, rewrite->index);
  });
  buttons->addStretch();
  auto* below = new QVBoxLayout(details_);
  below->setContentsMargins(14, 8, 14, 10);
  below->addWidget(change_);
  below->addLayout(pictures, 1);
  below->addLayout(buttons);
  details_->hide();

  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(list_);
  splitter->addWidget(details_);
  splitter->setSizes({2000, 3500});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(title_);
  column->addWidget(splitter, 1);

  connect(&document, &Document::snapshotChanged, this, &StepPanel::refresh);
  connect(list_->selectionModel(), &QItemSelectionModel::currentChanged, this, &StepPanel::showRewrite);
}

void StepPanel::showEvent(QShowEvent* /*event*/) { refresh(); }

void StepPanel::refresh() {
  if (!isVisible()) return;
  struct Listing {
    decltype(listed_) key;
    std::string title;
    std::vector<RewriteNote> rewrites;
  };
  const auto list = [opening = document_.status().opening](Session& session, auto&) {
    const Workspace& workspace = session.project().history();
    if (workspace.position() == 0) return Listing{{}, "The model is as it was opened. A step's rewrites appear here."};
    const size_t index = workspace.position() - 1;
    const Step& step = workspace.steps()[index];
    return Listing{{opening, step.serial, step.edits.size() + (index << 32U)},
                   fmt::format("Step {}: {}", index + 1, step.title),
                   rewritesOf(workspace, index)};
  };
  document_.query(this, Document::Kind::Details, "Listing rewrites", list, [this](const Listing& listing) {
    title_->setText(qt(listing.title));
    title_->setFont(textFont(13, !listing.rewrites.empty()));
    setTone(title_, listing.rewrites.empty() ? Tone::Faint : Tone::Plain);
    if (std::exchange(listed_, listing.key) == listing.key) return;
    model_.show(listing.rewrites);
    details_->hide();
    if (model_.rowCount() == 1) list_->expandAll();
  });
}

const RewriteNote* StepPanel::chosen() const { return model_.rewriteAt(GroupedModel::placeOf(list_->currentIndex())); }

void StepPanel::showRewrite() {
  const RewriteNote* rewrite = chosen();
  if (!rewrite) return;
  const auto work = [note = *rewrite](Session& session, auto&) { return session.project().illustrate(note); };
  document_.query(this, Document::Kind::Details, "Drawing the rewrite", work,
                  [this, change = qt(rewrite->change)](const Illustration& illustration) {
                    change_->setText(change);
                    details_->setVisible(!illustration.figures.empty());
                    for (size_t side = 0; side < illustration.figures.size(); ++side) {
                      const Figure& figure = illustration.figures[side];
                      views_[side]->setDrawing(
                          figure.drawing.rects.empty() ? nullptr : std::make_shared<const Drawing>(figure.drawing));
                      views_[side]->setMarks(figure.marks);
                      if (!figure.drawing.rects.empty()) views_[side]->fit();
                    }
                    list_->scrollTo(list_->currentIndex());
                    if (illustration.nodes.empty()) return;
                    selection_.pickNodes(illustration.nodes);
                    selection_.reveal(illustration.nodes);
                  });
}

void StepPanel::goNextTo(bool after) {
  if (!chosen()) return;
  document_.command("Going to the rewrite", [rewrite = *chosen(), after](Session& session, auto&) {
    Project& project = session.project();
    project.seekEdit(project.history().editsUpTo(rewrite.step) + rewrite.index + (after ? 1 : 0));
  });
}

}  // namespace graft::ui
