#include "ui/diff/diff_view.h"

#include <QFileDialog>
#include <QPlainTextEdit>
#include <QScopedValueRollback>
#include <QSplitter>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/session/session.h"
#include "ui/shell/output_dialogs.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

std::string fingerprintOf(const Status& status) {
  return join(
      mapped(status.steps, [](const StepSummary& step) { return fmt::format("{} {}", step.title, step.nodesAfter); }));
}

QString wordsFor(const ModelDiff& diff, const ModelDiff::Hunk& hunk) {
  constexpr size_t most = 200;
  QStringList lines;
  const auto add = [&](std::string_view sign, const ModelDiff::NodeRef& node) {
    lines << qt(fmt::format("{} {}  {}", sign, node.op.type(), printable(node.name)));
  };
  for (const ModelDiff::Changed& node : hunk.changed | std::views::take(most)) {
    if (!node.details.empty()) add("~", node.before);
    for (const ModelDiff::Detail& detail : node.details) lines << "    " + qt(printable(diff.textOf(detail)));
  }
  for (const ModelDiff::NodeRef& node : hunk.added | std::views::take(most)) add("+", node);
  for (const ModelDiff::NodeRef& node : hunk.removed | std::views::take(most)) add("−", node);
  size_t omitted = 0;
  for (const size_t count : {hunk.changed.size(), hunk.added.size(), hunk.removed.size()})
    omitted += count - std::min(count, most);
  if (omitted > 0) lines << qt("and " + counted(omitted, "more node"));
  if (lines.isEmpty())
    lines << "It changed only constants, or nodes that an earlier rewrite made and a later one replaced.";
  return lines.join('\n');
}

struct Errors {
  ValueComparison values;
  std::string failure;
  bool isDataGenerated = false;
};

QString wordsFor(const Errors& errors) {
  const std::optional<FirstDifference>& first = errors.values.first;
  if (errors.values.pairs.empty()) return "They have no pair of values that can be compared.";
  if (!first) return qt(counted(errors.values.pairs.size(), "pair") + " of values, and none differs in this run.");
  const bool blamesData = errors.isDataGenerated && first->pairs > 1 && first->pairsDiffering == first->pairs;
  return sentence(first->summary()) + "." +
         (blamesData ? "\n\nGenerated data may not suit a model. Run › Sizes and data takes your own." : "");
}

}  // namespace

DiffView::DiffView(Shell& shell)
    : shell_(shell),
      document_(shell.document()),
      choosers_{new QComboBox, new QComboBox},
      panes_(new DiffPanes({choosers_[0], choosers_[1]})),
      summary_(new ElidedLabel),
      verdict_(new ElidedLabel),
      counter_(new QLabel),
      list_(listOf(model_, "changes")),
      details_(new QPlainTextEdit) {
  setObjectName("diff");
  for (size_t side = 0; side < choosers_.size(); ++side) {
    choosers_[side]->setObjectName(side == 0 ? "before" : "after");
    choosers_[side]->setAccessibleName(side == 0 ? "Before" : "After");
    choosers_[side]->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choosers_[side]->setMinimumContentsLength(28);
    connect(choosers_[side], &QComboBox::activated, this, [this, side](int item) { choose(side, item); });
  }
  auto* splitter = new QSplitter;
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(makeList());
  splitter->addWidget(panes_);
  splitter->setSizes({2700, 7300});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(makeBar());
  column->addWidget(splitter, 1);

  connect(panes_, &DiffPanes::changeClicked, this, &DiffView::showChange);
  connect(&document_, &Document::statusChanged, this, &DiffView::followHistory);
  connect(&document_, &Document::snapshotChanged, this, [this] { lacksVerdict_ ? askForVerdict() : askForErrors(); });
  connect(&document_, &Document::inputsChanged, this, [this] {
    forgetVerdict();
    if (errors_->isChecked()) showErrors(true);
  });
  connect(&document_, &Document::activityChanged, this, [this] {
    if (document_.isIdle() && !diff_) panes_->show(nullptr, "Choose two steps or files");
    if (document_.isIdle() && lacksVerdict_) verdict_->setText("? not checked");
    if (document_.isIdle() && lacksErrors_) dropErrors("Their values were not compared.");
  });
  // The window remembers its panels as it closes, and must not find them hidden.
  shell.addCloseGuard([this] {
    if (shell_.centre() == this) shell_.showInCentre(nullptr);
    return true;
  });
}

QWidget* DiffView::makeBar() {
  auto* bar = new QWidget;
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(14, 6, 8, 6);
  row->addWidget(summary_, 1);
  verdict_->setObjectName("diffVerdict");
  row->addWidget(verdict_);
  row->addSpacing(8);
  row->addWidget(errors_ = new QPushButton("Where they part"));
  errors_->setCheckable(true);
  errors_->setToolTip("Runs both, shades each node by how far its values differ, and goes to the first that does.");
  connect(errors_, &QPushButton::clicked, this, &DiffView::showErrors);
  row->addSpacing(12);
  row->addWidget(counter_);
  setTone(counter_, Tone::Faint);
  const auto add = [&](Icon icon, const QString& text, const QList<QKeySequence>& keys,
                       const std::function<void()>& run) {
    QAction* action = addAction(iconOf(icon), text);
    action->setObjectName(text);
    action->setShortcuts(keys);
    action->setToolTip(keys.isEmpty() ? text : text + "  (" + keys[0].toString(QKeySequence::NativeText) + ")");
    connect(action, &QAction::triggered, this, run);
    row->addWidget(iconButton(action));
    return action;
  };
  steppers_ = {add(Icon::Up, "Previous change", {QKeySequence("Ctrl+Up")}, [this] { step(false); }),
               add(Icon::Down, "Next change", {QKeySequence("Ctrl+Down")}, [this] { step(true); })};
  row->addSpacing(12);
  add(Icon::Report, "Write a report of this comparison", {}, [this] { writeReport(); });
  add(Icon::Close, "Close the comparison", {QKeySequence(Qt::Key_Escape)}, [this] {
    shell_.showInCentre(nullptr);
  })->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  return bar;
}

QWidget* DiffView::makeList() {
  list_->setHeaderHidden(true);
  details_->setObjectName("change");
  details_->setReadOnly(true);
  details_->setFont(codeFont(12));
  connect(list_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& index) {
    const std::optional<size_t> change = model_.changeAt(GroupedModel::placeOf(index));
    if (change && !following_) showChange(*change);
    if (!change && index.isValid()) details_->setPlainText(index.siblingAtColumn(0).data().toString());
  });
  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->addWidget(list_);
  splitter->addWidget(details_);
  splitter->setSizes({6500, 3500});
  return splitter;
}

void DiffView::showEvent(QShowEvent* event) {
  if (event->spontaneous()) return;
  docks_ = shell_.docks().save();
  shell_.docks().hideSides();
}

void DiffView::hideEvent(QHideEvent* event) {
  if (event->spontaneous() || !shell_.window().isVisible()) return;
  shell_.docks().restore(docks_);
  ++request_;
  showDiff(nullptr);
}

Path DiffView::chooseFile() {
  return pathOf(QFileDialog::getOpenFileName(this, "Compare with a model",
                                             dialogPathOf(document_.status().path.parent_path()),
                                             QString("ONNX models (%1)").arg(modelPatterns)));
}

void DiffView::compareWithFile() {
  if (const Path file = chooseFile(); !file.empty()) compare({Version{document_.status().position}, Version{0, file}});
}

void DiffView::choose(size_t side, int item) {
  const size_t steps = document_.status().steps.size() + 1;
  const auto index = static_cast<size_t>(item);
  Versions versions = versions_;
  versions[side] =
      index < steps ? Version{index} : Version{0, index < steps + files_.size() ? files_[index - steps] : chooseFile()};
  if (index >= steps && versions[side].file.empty()) {
    listVersions();
  } else {
    compare(versions);
  }
}

void DiffView::listVersions() {
  const Status& status = document_.status();
  QStringList items{"As opened"};
  for (const StepSummary& step : status.steps)
    items << QString("After step %1: %2").arg(items.size()).arg(qt(step.title));
  for (const Path& file : files_) items << qt(file.filename().string());
  items << "Another file…";
  for (size_t side = 0; side < choosers_.size(); ++side) {
    const Version& version = versions_[side];
    const size_t file = std::ranges::find(files_, version.file) - files_.begin();
    choosers_[side]->clear();
    choosers_[side]->addItems(items);
    choosers_[side]->setCurrentIndex(
        static_cast<int>(version.file.empty() ? version.position : status.steps.size() + 1 + file));
    choosers_[side]->setToolTip(version.file.empty() ? QString() : tooltip(qt(version.file.string())));
  }
}

void DiffView::compare(const Versions& versions) {
  const Status& status = document_.status();
  versions_ = versions;
  for (Version& version : versions_) {
    version.position = std::min(version.position, status.steps.size());
    if (!version.file.empty()) addOnce(files_, version.file);
  }
  opening_ = status.opening;
  history_ = fingerprintOf(status);
  listVersions();
  showDiff(nullptr);
  shell_.showInCentre(this);
  list_->setFocus();
  document_.task("Comparing", [view = QPointer(this), document = &document_, chosen = versions_, request = ++request_](
                                  Session& session, auto& stop) {
    document->onWindowThread(
        [=, diff = std::make_shared<const IndexedDiff>(session.project().compare(chosen).sideBySide(stop))] {
          if (view && view->request_ == request) view->showDiff(diff);
        });
  });
}

void DiffView::followHistory() {
  const Status& status = document_.status();
  if (shell_.centre() != this) return;
  if (status.opening != opening_) {
    shell_.showInCentre(nullptr);
  } else if (fingerprintOf(status) != history_) {
    compare(versions_);
  }
}

void DiffView::showDiff(const std::shared_ptr<const IndexedDiff>& diff) {
  diff_ = diff;
  current_.reset();
  model_.show(diff);
  panes_->show(diff, "Comparing…");
  details_->clear();
  counter_->clear();
  summary_->setText(
      diff ? qt(fmt::format("{} nodes → {}: {}", diff->diff.nodesBefore, diff->diff.nodesAfter, diff->diff.summary()))
           : QString());
  const bool hasChanges = diff && !diff->changes.empty();
  for (QAction* stepper : steppers_) stepper->setEnabled(hasChanges);
  if (diff && !diff->diff.interface.empty()) list_->expand(model_.indexOf({model_.rowCount() - 1}));
  if (hasChanges) showChange(0);
  errors_->setChecked(false);
  errors_->setEnabled(diff != nullptr);
  lacksErrors_ = false;
  forgetVerdict();
}

void DiffView::forgetVerdict() {
  verdict_->clear();
  verdict_->setToolTip({});
  setTone(verdict_, Tone::Faint);
  found_ = {};
  lacksVerdict_ = diff_ != nullptr;
  askForVerdict();
}

void DiffView::askForVerdict() {
  if (!lacksVerdict_) return;
  verdict_->setText("Checking…");
  document_.query(
      this, Document::Kind::Check, "Checking the two against each other",
      [versions = versions_](Session& session, auto& stop) { return session.project().compare(versions).check(stop); },
      [this, request = request_](const std::optional<Verification>& verdict) {
        if (request != request_) return;
        lacksVerdict_ = false;
        found_ = verdict.value_or(Verification());
        verdict_->setText(verdict ? briefOf(*verdict) : "");
        verdict_->setToolTip(verdict ? tooltip(sentenceOf(*verdict)) : "");
        setTone(verdict_, verdict ? toneOf(*verdict) : Tone::Faint);
        askForErrors();
      });
}

void DiffView::showErrors(bool shows) {
  lacksErrors_ = shows;
  panes_->showErrors(nullptr);
  details_->clear();
  if (current_) showChange(*current_);
  if (!shows) return;
  details_->setPlainText("Running both…");
  // The verdict comes first, since it knows on which inputs they differ.
  if (lacksVerdict_ && document_.isIdle()) askForVerdict();
  if (!lacksVerdict_) askForErrors();
}

void DiffView::askForErrors() {
  if (!lacksErrors_) return;
  const auto work = [versions = versions_, verdict = found_](Session& session, const std::stop_token& stop) {
    Errors errors{.isDataGenerated = session.project().inputChoice().data.empty()};
    errors.failure = failureOf([&] {
                       errors.values = session.project().compare(versions).compareValues(verdict, stop);
                     }).value_or("");
    return errors;
  };
  document_.query(this, Document::Kind::Question, "Comparing their values", work,
                  [this, request = request_](const Errors& errors) {
                    if (request != request_ || !lacksErrors_ || lacksVerdict_) return;
                    if (!errors.failure.empty()) {
                      dropErrors(sentence(errors.failure) + ".");
                      return;
                    }
                    lacksErrors_ = false;
                    panes_->showErrors(&errors.values);
                    details_->setPlainText(wordsFor(errors));
                  });
}

void DiffView::dropErrors(const QString& why) {
  errors_->setChecked(false);
  showErrors(false);
  details_->setPlainText(why);
}

void DiffView::showChange(size_t index) {
  current_ = index;
  counter_->setText(QString("Change %1 of %2").arg(index + 1).arg(diff_->changes.size()));
  details_->setPlainText(wordsFor(diff_->diff, diff_->hunkOf(diff_->changes[index])));
  panes_->showChange(index);
  if (model_.changeAt(GroupedModel::placeOf(list_->currentIndex())) == index) return;
  // A closed group stays closed, so that stepping through the model does not open them all.
  const QModelIndex row = model_.indexOf(model_.placeOfChange(index));
  const QScopedValueRollback following(following_, true);
  list_->setCurrentIndex(list_->isExpanded(row.parent()) ? row : row.parent());
}

void DiffView::step(bool forwards) {
  if (!current_) return;
  const size_t count = diff_->changes.size();
  showChange((*current_ + (forwards ? 1 : count - 1)) % count);
}

void DiffView::writeReport() {
  const Path path = chooseReportFile(shell_, ".diff.html");
  if (path.empty()) return;
  document_.task("Writing the report",
                 [path, document = &document_, versions = versions_](Session& session, auto& stop) {
                   VersionPair pair = session.project().compare(versions);
                   const ReportOptions options{reportDestination(path, pair.filesInUse())};
                   pair.writeReport(pair.diff(stop), pair.check(stop), options, stop);
                   remarkWritten(*document, path);
                 });
}

}  // namespace graft::ui
