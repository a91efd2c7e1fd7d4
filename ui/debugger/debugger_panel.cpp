#include "ui/debugger/debugger_panel.h"

#include <QToolButton>

#include "core/authoring/rule_file.h"
#include "core/session/session.h"
#include "ui/shell/tall_panel.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

constexpr auto welcome = "Pick a match, a near miss or a node, and choose Debug › Step through here.";

/// Moves the view no further than it must.
void keepInView(GraphView& view, const Marks& marks, Tint tint) {
  constexpr double margin = 24;
  for (const auto& [node, mark] : marks.nodes) {
    if (mark.tint != tint) continue;
    const QRectF box = qt(view.scene().rectAround({node})).adjusted(-margin, -margin, margin, margin);
    const QRectF area = view.visibleArea();
    const QPointF shift(std::max(box.right() - area.right(), 0.0) + std::min(box.left() - area.left(), 0.0),
                        std::max(box.bottom() - area.bottom(), 0.0) + std::min(box.top() - area.top(), 0.0));
    if (!shift.isNull()) view.centreOn(view.centre() + shift);
  }
}

/// As much of it as can be read.
void showSmall(GraphView& view, std::shared_ptr<const Drawing> drawing) {
  constexpr double smallest = 0.7;
  view.setDrawing(std::move(drawing));
  view.fit();
  view.lookAt(view.centre(), std::clamp(view.zoom(), smallest, 1.0));
}

QString textOf(const Preview& change) {
  constexpr size_t mostLines = 8;
  QString text;
  for (const auto& [sign, lines] : {std::pair("− ", &change.removed), std::pair("+ ", &change.added)}) {
    for (const std::string& line : std::span(*lines).first(std::min(lines->size(), mostLines)))
      text += sign + qt(line) + "\n";
    if (lines->size() > mostLines) text += sign + QString("and %1 more\n").arg(lines->size() - mostLines);
  }
  return text + (change.omitted.empty() ? "" : qt(change.omitted) + "\n") + sentenceOf(change.verification);
}

}  // namespace

DebuggerPanel::DebuggerPanel(Shell& shell, BreakpointStore& breakpoints, const GraphView& graph)
    : shell_(shell), breakpoints_(breakpoints), graph_(graph), tracing_(shell.document()) {
  setObjectName("debugger");
  rules_->setObjectName("tracedRule");
  rules_->setToolTip("Try another rule at this place.");
  rules_->setMaxVisibleItems(24);
  rules_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  rules_->setMinimumContentsLength(16);
  slider_->setObjectName("stepSlider");
  sentence_->setObjectName("stepSentence");
  sentence_->setFont(textFont(13, true));
  sentence_->setContentsMargins(10, 2, 10, 6);
  setTone(counter_, Tone::Faint);
  change_->setObjectName("passChange");
  change_->setFont(codeFont(12));
  change_->setContentsMargins(10, 0, 10, 0);
  code_->setObjectName("tracedText");
  code_->setReadOnly(true);
  code_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
  drawing_->setObjectName("pattern");
  drawing_->setMinimumSize(60, 20);
  breakpoints_.mirror(*code_, [this] { return file_; });

  auto* controls = new QHBoxLayout;
  controls->setContentsMargins(10, 4, 10, 2);
  controls->setSpacing(10);
  buttons_->setSpacing(0);
  controls->addWidget(rules_);
  controls->addLayout(buttons_);
  controls->addWidget(slider_, 1);
  controls->addStretch();
  controls->addWidget(counter_);
  panes_->setHandleWidth(1);
  for (QWidget* pane : std::initializer_list<QWidget*>{steps_, code_, tabs_}) panes_->addWidget(pane);
  tabs_->setDocumentMode(true);
  arrangePanes(true);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(controls);
  column->addWidget(sentence_);
  column->addWidget(change_);
  column->addWidget(panes_, 1);
  column->addStretch();

  shell.addPanel(this, "Debugger", Side::Bottom);
  followFront(*this, [this] { markCanvas(); });

  connect(&tracing_, &Tracing::attemptChanged, this, &DebuggerPanel::showAttempt);
  connect(&tracing_, &Tracing::moved, this, &DebuggerPanel::showStep);
  connect(slider_, &QSlider::valueChanged, &tracing_, &Tracing::goTo);
  connect(steps_, &StepTree::stepPicked, &tracing_, &Tracing::goTo);
  connect(rules_, &QComboBox::textActivated, this,
          [this](const QString& rule) { tracing_.changeRule(rule.toStdString()); });
  connect(state_, &StatePane::watchesChanged, this, &DebuggerPanel::watch);
  connect(&shell, &Shell::themeChanged, this, [this] {
    showAttempt(false);
    showStep();
  });
  showAttempt(false);
  showStep();
}

void DebuggerPanel::resizeEvent(QResizeEvent* /*event*/) {
  constexpr int narrowestForFour = 1500;
  if ((width() >= narrowestForFour) != (tabs_->count() == 0)) arrangePanes(width() >= narrowestForFour);
}

void DebuggerPanel::arrangePanes(bool sideBySide) {
  tabs_->clear();
  tabs_->setVisible(!sideBySide);
  for (const auto& [pane, title] : {std::pair<QWidget*, const char*>(state_, "State"), {drawing_, "Pattern"}}) {
    if (sideBySide) {
      panes_->insertWidget(2, pane);
      pane->show();
    } else {
      tabs_->addTab(pane, title);
    }
  }
  panes_->setSizes(sideBySide ? QList{2600, 2900, 2200, 2300, 0} : QList{3300, 3700, 3000});
}

void DebuggerPanel::addButtons(const QList<QAction*>& actions) {
  for (QAction* action : actions) action ? buttons_->addWidget(toolButton(action)) : buttons_->addSpacing(12);
}

void DebuggerPanel::addBar(QWidget* bar) { static_cast<QVBoxLayout*>(layout())->insertWidget(0, bar); }

void DebuggerPanel::showAttempt(bool isAnotherPlace) {
  const Tracing::Attempt& attempt = tracing_.attempt();
  const QSignalBlocker quiet(slider_);
  slider_->setRange(0, std::max(static_cast<int>(attempt.steps.size()) - 1, 0));
  steps_->setTrace(attempt.steps);
  for (QWidget* widget : std::initializer_list<QWidget*>{rules_, slider_}) widget->setVisible(tracing_.hasSteps());
  panes_->setVisible(tracing_.hasSteps());
  change_->setVisible(attempt.change.has_value());
  if (attempt.change) change_->setText(textOf(*attempt.change));
  rules_->clear();
  if (!tracing_.hasSteps()) return;

  QStringList names{qt(attempt.rule->name)};
  for (const auto& findings : shell_.document().snapshot()->findings) {
    if (!findings->rule->isPass) names << qt(findings->rule->name);
  }
  names.sort();
  names.removeDuplicates();
  rules_->addItems(names);
  rules_->setCurrentText(qt(attempt.rule->name));
  replacement_.reset();
  layout()->activate();  // The drawing is fitted to a pane that may have been hidden until now.
  showSmall(*drawing_, attempt.drawing);
  if (isAnotherPlace) shell_.selection().reveal(attempt.site.nodes);
}

void DebuggerPanel::showStep() {
  const TraceStep* step = tracing_.step();
  const size_t position = tracing_.position();
  state_->showStep(step, position > 0 ? step - 1 : nullptr);
  markCanvas();
  shell_.refresh();
  if (!step) {
    const std::string& remark = tracing_.attempt().remark;
    sentence_->setText(remark.empty() ? welcome : sentence(remark));
    setTone(sentence_, Tone::Faint);
    counter_->clear();
    return;
  }
  sentence_->setText(sentenceOf(*step));
  setTone(sentence_, toneOf(*step));
  counter_->setText(QString("step %1 of %2").arg(position + 1).arg(tracing_.attempt().steps.size()));
  slider_->setValue(static_cast<int>(position));
  steps_->showStep(position);
  showToken(*step);
  showDrawing(*step);
  watch();
  // While the rule is being edited, the canvas is the user's to move.
  if (step->node && position > 0 && isInFront(*this) && !isInView(step->node)) shell_.selection().reveal({step->node});
}

bool DebuggerPanel::isInView(NodeId node) const {
  const QRectF box = qt(graph_.scene().rectAround({node}));
  return !box.isEmpty() && graph_.visibleArea().contains(box);
}

void DebuggerPanel::showToken(const TraceStep& step) {
  const Source& source = *step.span.source;
  if (file_ != identityOf(source) || code_->text() != source.text) {
    file_ = identityOf(source);
    code_->document()->setMetaInformation(QTextDocument::DocumentUrl, qt(file_));
    code_->setText(source.text);
    code_->setBreakpoints(breakpoints_.linesIn(file_));
    code_->setToolTip(tooltip(qt(source.name)));
  }
  std::vector<CodeView::Emphasis> emphases;
  for (const MatchedNode& matched : step.matched) {
    const Span head = matched.call->head;
    if (head.source == &source && head != step.span) emphases.push_back({head.begin, head.end, Tone::Good});
  }
  emphases.push_back({step.span.begin, step.span.end, toneOf(step) == Tone::Plain ? Tone::Accent : toneOf(step)});
  code_->setEmphases("step", emphases);
  code_->goTo(step.span.begin);
}

void DebuggerPanel::showDrawing(const TraceStep& step) {
  const Tracing::Attempt& attempt = tracing_.attempt();
  const bool isAnother = std::exchange(replacement_, step.built) != step.built;
  if (!step.built) {
    if (isAnother) showSmall(*drawing_, attempt.drawing);
    const Marks marks = attempt.pattern.marksFor(step);
    drawing_->setMarks(marks);
    if (step.pattern) keepInView(*drawing_, marks, tintOf(step));
    return;
  }
  if (!isAnother) return;
  const auto work = [nodes = step.built](Session& session, auto&) {
    return std::make_shared<const Drawing>(layOut(pictureOfReplacement(session.model(), *nodes)));
  };
  shell_.document().query(this, Document::Kind::Details, "Drawing the replacement", work,
                          [this, nodes = step.built](const std::shared_ptr<const Drawing>& drawing) {
                            if (nodes != replacement_) return;
                            Marks marks;
                            marks.nodes[drawing->picture.boxes.back().node] = {
                                nodes->back().refusal.empty() ? Tint::Accent : Tint::Bad, "new"};
                            showSmall(*drawing_, drawing);
                            drawing_->setMarks(marks);
                            keepInView(*drawing_, marks, marks.nodes.begin()->second.tint);
                          });
}

void DebuggerPanel::markCanvas() {
  shell_.selection().mark(
      "step", isInFront(*this) && tracing_.step() ? marksInModel(*tracing_.step(), tracing_.attempt().site) : Marks());
}

void DebuggerPanel::watch() {
  const Tracing::Attempt& attempt = tracing_.attempt();
  if (state_->watches().empty() || !tracing_.hasSteps()) {
    state_->showWatched({});
    return;
  }
  const auto work = [library = attempt.library, rule = attempt.rule, root = attempt.site.root,
                     through = attempt.through, step = tracing_.position(),
                     expressions = state_->watches()](Session& session, auto&) {
    if (!session.model()[root].alive) return std::vector<Watched>();
    return graft::watch(session.model(), *rule, library->definitionsOf(*rule->span.source), root, through, step,
                        expressions);
  };
  shell_.document().query(this, Document::Kind::Details, "Evaluating", work,
                          [this, expressions = state_->watches()](const std::vector<Watched>& results) {
                            if (expressions == state_->watches()) state_->showWatched(results);
                          });
}

}  // namespace graft::ui
