#include "ui/target/target_panel.h"

#include <QScrollBar>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/session/session.h"
#include "ui/style/theme.h"
#include "ui/target/target_steps.h"

namespace graft::ui {
namespace {

using Way = Unsupported::Step;

void addButtons(QVBoxLayout* column, const QList<QPushButton*>& buttons) {
  auto* row = new QHBoxLayout;
  for (QPushButton* item : buttons) row->addWidget(item);
  row->addStretch();
  column->addLayout(row);
}

QLabel* heading(const QString& text) {
  QLabel* label = paragraph(text);
  label->setFont(textFont(14, true));
  return label;
}

QString statement(std::string_view text) { return sentence(text) + "."; }

}  // namespace

TargetPanel::TargetPanel(Shell& shell, std::function<void()> askForTarget,
                         std::function<void(const ModelEdit&)> askToComplete)
    : shell_(shell), askForTarget_(std::move(askForTarget)), askToComplete_(std::move(askToComplete)) {
  setObjectName("target");
  connect(&shell.document(), &Document::snapshotChanged, this, &TargetPanel::ask);
  connect(&shell, &Shell::themeChanged, this, &TargetPanel::refresh);
  connect(&shell.selection(), &Selection::nodeChanged, this, [this] {
    if (picked() != shownPick_) refresh();
  });
  refresh();
}

void TargetPanel::ask() {
  if (shell_.document().snapshot()->isPending) {
    take({});
    return;
  }
  shell_.document().query(
      this, Document::Kind::Question, "Holding the model against its target",
      [](Session& session, const std::stop_token& stop) {
        return Review{session.model().target, session.model().opset(), session.project().unsupported(stop)};
      },
      [this](const Review& review) { take(review); });
}

void TargetPanel::take(Review review) {
  if (!review.target && !review_.target) return;
  const bool isNew = review.target && review.target != review_.target;
  review_ = std::move(review);
  Marks marks;
  for (const Unsupported& item : review_.nodes)
    marks.nodes[item.node] = item.step == Way::None ? Mark{Tint::Bad, "✗"} : Mark{Tint::Near, "↓"};
  shell_.selection().mark("device", std::move(marks));
  // Picking one of its nodes is no reason to hide it.
  setProperty("keepsFront", !review_.nodes.empty());
  if (QDockWidget* dock = Docks::dockOf(this))
    dock->setWindowTitle(review_.nodes.empty() ? "Target" : "Target (" + shortCount(review_.nodes.size()) + ")");
  refresh();
  shell_.refresh();
  if (isNew) Shell::raise(this);
}

std::optional<size_t> TargetPanel::picked() const {
  const auto found = std::ranges::find(review_.nodes, shell_.selection().node(), &Unsupported::node);
  return found == review_.nodes.end() ? std::nullopt : std::optional<size_t>(found - review_.nodes.begin());
}

void TargetPanel::refresh() {
  const int scrolled = verticalScrollBar()->value();
  shownPick_ = picked();
  QVBoxLayout* column = startAnew();
  if (!review_.target) {
    column->addWidget(heading("No target"));
    column->addWidget(
        paragraph("A target is a small file with a device's opset and operators. With one, the graph "
                  "shows the nodes that the device lacks, and rules make nothing that it lacks.",
                  Tone::Faint));
    auto* example =
        paragraph("{\"format_version\": 1, \"opset\": 13,\n \"operators\": [\"Conv\", \"Relu\"]}", Tone::Faint);
    example->setFont(codeFont(12));
    column->addWidget(example);
    addButtons(column, {button("Choose a target…", askForTarget_)});
  } else {
    addSummary(column);
    for (std::vector<size_t>& group : groupUnsupported(review_.nodes)) addGroup(column, std::move(group));
  }
  column->addStretch();
  verticalScrollBar()->setValue(scrolled);
}

void TargetPanel::addSummary(QVBoxLayout* column) {
  const Target& target = *review_.target;
  column->addWidget(heading(target.name.empty() ? "Target" : qt(target.name)));
  column->addWidget(
      paragraph(qt(fmt::format("Opset {}, {}", target.opset,
                               target.operators ? counted(target.operators->size(), "operator") : "any operator")),
                Tone::Faint));
  const size_t all = review_.nodes.size();
  const auto stuck = static_cast<size_t>(std::ranges::count(review_.nodes, Way::None, &Unsupported::step));
  const bool converts = review_.opset != target.opset;
  if (all == 0 && !converts) column->addWidget(paragraph("✓ The target has every node.", Tone::Good, true));
  if (all > 0) {
    const std::string rest = stuck == 0     ? "Rules can remove all"
                             : stuck == all ? "No rule helps"
                                            : fmt::format("Rules can remove {}", all - stuck);
    column->addWidget(paragraph(qt(fmt::format("It lacks {}. {}.", counted(all, "node"), rest)),
                                stuck > 0 ? Tone::Bad : Tone::Near, true));
  }
  if (converts) {
    const char* outlook =
        review_.opset < target.opset && stuck > 0 ? " Once it is converted, rules may remove more." : "";
    column->addWidget(paragraph(qt(fmt::format("The model has opset {}.{}", review_.opset, outlook)), Tone::Near));
  }
  QList<QPushButton*> buttons{button("Another target…", askForTarget_)};
  if (stuck < all || converts)
    buttons.prepend(button("Fit to the target", [this] { fitToTarget(shell_.document()); }, true));
  addButtons(column, buttons);
}

void TargetPanel::addGroup(QVBoxLayout* column, std::vector<size_t> group) {
  constexpr size_t mostListed = 4;
  auto* frame = new QFrame;
  frame->setObjectName("card");
  auto* card = new QVBoxLayout(frame);
  card->setContentsMargins(12, 10, 12, 12);
  column->addWidget(frame);

  const Unsupported& first = review_.nodes[group[0]];
  const bool isStuck = first.step == Way::None;
  card->addWidget(paragraph(qt(fmt::format("{} {} × {}", isStuck ? "✗" : "↓", group.size(), first.op.name())),
                            isStuck ? Tone::Bad : Tone::Near, true));
  card->addWidget(paragraph(statement(first.reason) + " " +
                            (first.remedy.empty() ? "No rule removes it." : statement(first.remedy))));

  const std::vector<NodeId> ids = mapped(group, [&](size_t i) { return review_.nodes[i].node; });
  // The picked node is always among those listed.
  if (const auto found = std::ranges::find(group, shownPick_);
      found != group.end() && std::cmp_greater_equal(found - group.begin(), mostListed))
    std::iter_swap(group.begin() + mostListed - 1, found);
  group.resize(std::min(group.size(), mostListed));
  // A hint stands once, below the nodes that it is for.
  const EditHint* hint = nullptr;
  for (const size_t i : group) {
    const Unsupported& item = review_.nodes[i];
    if (hint && (!item.edit || item.edit->text != hint->text)) addHint(card, *hint);
    hint = item.edit ? &*item.edit : nullptr;
    auto* name = new ElidedLabel(qt(item.name + (item.scope.empty() ? "" : " in " + item.scope)), Tone::Accent);
    name->setFont(codeFont(12, i == shownPick_));
    name->onClick([&selection = shell_.selection(), node = item.node] {
      selection.pickNodes({node});
      selection.reveal({node});
    });
    card->addWidget(name);
  }
  if (hint) addHint(card, *hint);

  QList<QPushButton*> buttons;
  Document* document = &shell_.document();
  if (first.step == Way::ApplyAll) buttons << button("Apply all rules", [document] { document->applyAll(); });
  if (first.step == Way::Lower)
    buttons << button("Lower " + qt(first.op.name()), [document, op = first.op] { lowerOperator(*document, op); });
  if (ids.size() > mostListed) {
    buttons << button(QString("Select all %1").arg(ids.size()), [&selection = shell_.selection(), ids] {
      selection.pickNodes(ids);
      selection.reveal({ids.back()});
    });
  }
  if (!buttons.isEmpty()) addButtons(card, buttons);
}

void TargetPanel::addHint(QVBoxLayout* card, const EditHint& hint) {
  card->addWidget(paragraph(statement(hint.text), Tone::Faint));
  for (const EditOffer& offer : hint.offers) {
    const auto take = [this, offer] {
      offer.isComplete ? shell_.document().edit(offer.edit) : askToComplete_(offer.edit);
    };
    addButtons(card, {button(qt(offer.title) + (offer.isComplete ? "" : "…"), take)});
  }
}

}  // namespace graft::ui
