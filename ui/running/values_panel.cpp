#include "ui/running/values_panel.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/session/session.h"
#include "ui/running/inputs_dialog.h"
#include "ui/shell/tall_panel.h"
#include "ui/shell/tensor_card.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

QString changeOf(double error) {
  if (error == 0) return "The rewrite leaves every number as it is.";
  if (std::isinf(error)) return "The rewrite changes its type, its shape, or which numbers are finite.";
  return QString("The rewrite moves it by up to %1 of its largest magnitude.").arg(error, 0, 'g', 2);
}

}  // namespace

ValuesPanel::ValuesPanel(Shell& shell) : shell_(shell) {
  setObjectName("run");
  setProperty("startsClosed", true);
  setProperty("keepsFront", true);
  Document& document = shell.document();
  connect(&document, &Document::snapshotChanged, this, &ValuesPanel::followModel);
  connect(&document, &Document::inputsChanged, this, &ValuesPanel::followModel);
  connect(&document, &Document::activityChanged, this, [this] {
    if (waiting_ && shell_.document().isIdle()) waiting_->setText("The run was cancelled.");
  });
  connect(&shell.selection(), &Selection::nodePicked, this, [this] {
    if (isInFront(*this) && shell_.selection().node()) showNode(shell_.selection().node());
  });
  ask();
}

void ValuesPanel::hideEvent(QHideEvent* /*event*/) { shell_.selection().mark("values", {}); }

void ValuesPanel::take(Subject subject) {
  subject_ = std::move(subject);
  opening_ = shell_.document().status().opening;
  Shell::raise(this);
  ask();
}

// A site holds only for the model in which it was found, and a run is too dear for a panel that nobody sees.
void ValuesPanel::followModel() {
  if (subject_.index() == 0) return;
  if (opening_ != shell_.document().status().opening || std::holds_alternative<RuleSite>(subject_) || !isInFront(*this))
    subject_ = {};
  ask();
}

ValuesPanel::Outcome ValuesPanel::outcomeOf(Session& session, const Subject& subject, const std::stop_token& stop) {
  const Model& model = session.model();
  Outcome outcome{"The outputs"};
  try {
    if (const auto* at = std::get_if<RuleSite>(&subject)) {
      outcome.title = at->rule + " at " + at->site.name;
      outcome.values = session.project().valuesAt(session.rule(at->rule), at->site, stop);
      return outcome;
    }
    std::vector<std::string> names;
    if (const auto* node = std::get_if<NodeId>(&subject)) {
      outcome.title = "The picked node";
      if (node->index >= model.nodeCapacity() || !model[*node].alive) fail("it is no longer in the model");
      outcome.title = "After " + model[*node].op.type();
      for (const ValueId output : model[*node].outputs) {
        if (output) names.push_back(model[output].name);
      }
    } else if (const auto* value = std::get_if<ValueId>(&subject)) {
      outcome.title = "The picked line";
      if (value->index >= model.valueCapacity() || !model[*value].isDefined()) fail("it is no longer in the model");
      const NodeId maker = model[*value].producer;
      outcome.title = maker ? "After " + model[maker].op.type() : "An input";
      names = {model[*value].name};
    }
    outcome.values.run = session.project().run(names, stop);
    for (const ComputedValue& value : outcome.values.run.values) outcome.values.rows.emplace_back(value.name, value);
  } catch (const Error& error) {
    outcome.failure = error.what();
  }
  return outcome;
}

void ValuesPanel::ask() {
  Marks marks;
  if (const auto* value = std::get_if<ValueId>(&subject_)) marks.values[*value] = {Tint::Accent};
  shell_.selection().mark("values", std::move(marks));
  const bool isAsked = subject_.index() != 0;
  QVBoxLayout* column = startAnew();
  QLabel* note = paragraph(isAsked ? "Running…" : "Click a line of the graph to see what flows along it.", Tone::Faint);
  column->addWidget(note);
  column->addStretch();
  waiting_ = isAsked ? note : nullptr;
  if (!isAsked) return;
  shell_.document().query(
      this, Document::Kind::Question, "Running",
      [subject = subject_](Session& session, auto& stop) { return outcomeOf(session, subject, stop); },
      [this](const Outcome& outcome) { show(outcome); });
}

void ValuesPanel::show(const Outcome& outcome) {
  constexpr size_t mostShown = 64;
  waiting_ = nullptr;
  QVBoxLayout* column = startAnew();
  auto* title = new ElidedLabel(qt(outcome.title));
  title->setFont(textFont(14, true));
  column->addWidget(title);
  const ModelRun& run = outcome.values.run;
  if (!outcome.failure.empty()) column->addWidget(paragraph(sentence(outcome.failure) + ".", Tone::Bad));
  column->addWidget(inputsNote(shell_, run.inputs, run.guessedSizes));
  if (run.firstNotFinite) addNotFinite(column, *run.firstNotFinite, "The first that is not finite");
  if (run.firstNan && run.firstNotFinite->nans == 0) addNotFinite(column, *run.firstNan, "The first NaN");
  if (std::holds_alternative<Outputs>(subject_) && outcome.failure.empty() && !run.firstNotFinite)
    column->addWidget(paragraph("✓ No node makes a NaN or an infinity.", Tone::Good));

  const std::vector<SiteValues::Row>& rows = outcome.values.rows;
  for (const SiteValues::Row& row : std::span(rows).first(std::min(rows.size(), mostShown))) {
    addValue(column, qt(row.label) + (row.after ? ", before" : ""), row.before, rows.size() == 1);
    if (!row.after) continue;
    addValue(column, qt(row.label) + ", after", *row.after, false);
    column->addWidget(paragraph(changeOf(row.error), std::isinf(row.error) ? Tone::Bad : Tone::Plain, true));
  }
  if (rows.size() > mostShown)
    column->addWidget(paragraph(QString("and %1 more").arg(rows.size() - mostShown), Tone::Faint));
  column->addStretch();
}

void ValuesPanel::addNotFinite(QVBoxLayout* column, const NotFinite& found, const QString& title) {
  column->addSpacing(6);
  column->addWidget(paragraph("△ " + title, Tone::Near, true));
  column->addWidget(paragraph(sentence(found.summary()) + "."));
  if (!found.maker) return;
  const auto go = [&selection = shell_.selection(), node = found.maker] {
    selection.reveal({node});
    selection.pickNode(node);
  };
  column->addWidget(button("Go to the node", go), 0, Qt::AlignLeft);
}

void ValuesPanel::addValue(QVBoxLayout* column, const QString& label, const ComputedValue& value, bool isOpen) {
  auto* name = new ElidedLabel(label, Tone::Accent);
  name->setFont(codeFont(12, true));
  name->setToolTip(tooltip(qt(value.name) + "\nShow or hide its histogram and numbers"));
  auto* part = new QVBoxLayout;
  part->setSpacing(2);
  part->addWidget(name);
  part->addWidget(paragraph(qt(typeText(value.tensor->type()) + "   " + value.contents()), Tone::Faint));
  column->addSpacing(4);
  column->addLayout(part);
  const auto toggle = [this, part, value, card = std::make_shared<QPointer<QWidget>>()] {
    if (*card) {
      delete *card;
    } else {
      part->addWidget(*card = new TensorCard(shell_.document(), value.tensor, qt(value.name), value.statistics));
    }
  };
  name->onClick(toggle);
  if (isOpen) toggle();
}

}  // namespace graft::ui
