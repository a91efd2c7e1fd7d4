#include "ui/running/values_panel.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/run/value_names.h"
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
  connect(&document, &Document::inputsChanged, this, &ValuesPanel::outdate);
  connect(&document, &Document::activityChanged, this, [this] {
    if (waiting_ && shell_.document().isIdle()) waiting_->setText("The run was cancelled.");
  });
  connect(&shell.selection(), &Selection::nodePicked, this, [this] {
    if (isInFront(*this) && shell_.selection().node()) showNode(shell_.selection().node());
  });
  connect(&shell.selection(), &Selection::sitePicked, this, [this] {
    const Selection& selection = shell_.selection();
    if (isInFront(*this) && selection.site()) showSite(selection.findings()->rule->name, *selection.site());
  });
  ask();
}

void ValuesPanel::take(Subject subject) {
  subject_ = std::move(subject);
  opening_ = shell_.document().status().opening;
  shell_.showInCentre(nullptr);
  Shell::raise(this);
  ask();
  followFront();
}

// A site holds only for the model and the rules with which it was found.
void ValuesPanel::followModel() {
  if (opening_ != shell_.document().status().opening || std::holds_alternative<RuleSite>(subject_)) subject_ = {};
  outdate();
}

void ValuesPanel::outdate() {
  isOutdated_ = true;
  followFront();
}

// A run is too dear for a panel that nobody sees.
void ValuesPanel::followFront() {
  const bool isSeen = isInFront(*this);
  Marks marks;
  if (const auto* value = std::get_if<ValueId>(&subject_); value && isSeen) marks.values[*value] = {Tint::Accent};
  shell_.selection().mark("values", std::move(marks));
  if (isSeen && isOutdated_) ask();
}

ValuesPanel::Outcome ValuesPanel::outcomeOf(Session& session, const Subject& subject, const std::stop_token& stop) {
  const Model& model = session.model();
  Outcome outcome{.title = "The outputs", .choice = session.project().inputChoice()};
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
        if (output) names.push_back(nameInRun(model, output));
      }
    } else if (const auto* value = std::get_if<ValueId>(&subject)) {
      outcome.title = "The picked line";
      names = {nameInRun(model, *value)};
      const NodeId maker = model[*value].producer;
      outcome.title = maker ? "After " + model[maker].op.type() : "An input";
    }
    outcome.values.run = session.project().run(names, stop);
    for (const ComputedValue& value : outcome.values.run.values) outcome.values.rows.emplace_back(value.name, value);
  } catch (const Error& error) {
    outcome.failure = error.what();
  }
  return outcome;
}

void ValuesPanel::ask() {
  isOutdated_ = false;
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
  QLabel* title = paragraph(qt(outcome.title));
  title->setFont(textFont(14, true));
  column->addWidget(title);
  const ModelRun& run = outcome.values.run;
  if (!outcome.failure.empty()) column->addWidget(paragraph(sentence(outcome.failure) + ".", Tone::Bad));
  column->addWidget(inputsNote(shell_, run.inputs, run.guessedSizes, outcome.choice));
  if (outcome.failure.empty()) addFiniteness(column, outcome.values);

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

void ValuesPanel::addFiniteness(QVBoxLayout* column, const SiteValues& values) {
  const ModelRun& run = values.run;
  const bool isOfOutputs = std::holds_alternative<Outputs>(subject_);
  const bool showsAny = std::ranges::any_of(values.rows, [](const SiteValues::Row& row) {
    return row.before.statistics && row.before.statistics->notFinite > 0;
  });
  // The infinities of a mask would else be reported at each line below it.
  if (run.firstNotFinite && (isOfOutputs || showsAny || run.firstNan))
    addNotFinite(column, *run.firstNotFinite, "The first that is not finite");
  if (run.firstNan && run.firstNotFinite->nans == 0) addNotFinite(column, *run.firstNan, "The first NaN");
  if (isOfOutputs && !run.firstNan) {
    column->addWidget(
        paragraph(run.firstNotFinite ? "✓ No node makes a NaN." : "✓ No node makes a NaN or an infinity.", Tone::Good));
  }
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
  auto* name = new ElidedLabel("▸ " + label, Tone::Accent);
  name->setFont(codeFont(12, true));
  name->setToolTip(tooltip(qt(value.name) + "\nShow or hide its histogram and numbers"));
  auto* part = new QVBoxLayout;
  part->setSpacing(2);
  part->addWidget(name);
  part->addWidget(paragraph(qt(typeText(value.tensor->type()))));
  if (const std::string contents = value.contents(); !contents.empty())
    part->addWidget(paragraph(qt(contents), Tone::Faint));
  column->addSpacing(4);
  column->addLayout(part);
  const auto toggle = [this, part, name, label, value, card = std::make_shared<QPointer<QWidget>>()] {
    name->setText((*card ? "▸ " : "▾ ") + QString(label).replace('\n', ' '));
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
