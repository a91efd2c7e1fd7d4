#include "ui/edits/edit_dialog.h"

#include <QDialogButtonBox>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/session/session.h"

namespace graft::ui {
namespace {

QString sentences(const std::vector<std::string>& lines, const QString& sign) {
  QStringList all;
  for (const std::string& line : lines) all << sign + sentence(line);
  return all.join('\n');
}

}  // namespace

EditDialog::EditDialog(Shell& shell, const QString& title, const QString& lead, const QString& verb)
    : QDialog(&shell.window()),
      document_(shell.document()),
      fields_(new QWidget),
      form_(new QFormLayout(fields_)),
      headline_(paragraph({}, Tone::Plain, true)),
      changes_(paragraph({})),
      warnings_(paragraph({}, Tone::Near)),
      apply_(button(verb, [this] { accept(); }, true)) {
  setObjectName("edit");
  setWindowTitle(title);
  setAttribute(Qt::WA_DeleteOnClose);
  form_->setContentsMargins({});
  form_->setHorizontalSpacing(14);

  auto* outcome = new QWidget;
  outcome->setObjectName("page");
  auto* lines = new QVBoxLayout(outcome);
  lines->setContentsMargins(12, 10, 12, 10);
  for (QLabel* label : {headline_, changes_, warnings_}) lines->addWidget(label);
  lines->addStretch();
  // It keeps its size, so that the dialog does not jump while one types.
  auto* card = new QScrollArea;
  card->setObjectName("card");
  card->setWidgetResizable(true);
  card->setFocusPolicy(Qt::NoFocus);
  card->setMinimumSize(600, 210);
  card->setWidget(outcome);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton(apply_, QDialogButtonBox::AcceptRole);
  apply_->setDefault(true);
  connect(buttons, &QDialogButtonBox::rejected, this, &EditDialog::reject);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(18, 16, 18, 14);
  column->setSpacing(12);
  column->addWidget(paragraph(lead, Tone::Faint));
  column->addWidget(fields_);
  column->addWidget(card, 1);
  column->addWidget(buttons);
}

void EditDialog::addRow(const QString& label, QWidget* field) {
  auto* name = new ElidedLabel(label);
  constexpr int widest = 280;
  name->setFixedWidth(std::min(name->sizeHint().width() + 4, widest));
  field->setObjectName(label);
  field->setAccessibleName(label);
  form_->addRow(name, field);
}

QLineEdit* EditDialog::addLine(const QString& label, const QString& text, const QString& placeholder) {
  auto* line = new QLineEdit(text);
  line->setPlaceholderText(placeholder);
  connect(line, &QLineEdit::textChanged, this, &EditDialog::refresh);
  addRow(label, line);
  return line;
}

QComboBox* EditDialog::addChoice(const QString& label, const QStringList& items) {
  auto* choice = new QComboBox;
  choice->addItems(items);
  choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  connect(choice, &QComboBox::currentIndexChanged, this, &EditDialog::refresh);
  addRow(label, choice);
  return choice;
}

QPlainTextEdit* EditDialog::addNames(const QString& label, const std::vector<std::string>& names,
                                     const QString& placeholder) {
  auto* field = new QPlainTextEdit(qt(join(mapped(names, printable), "\n")));
  field->setPlaceholderText(placeholder);
  field->setTabChangesFocus(true);
  field->setFixedHeight(68);
  field->setProperty("framed", true);
  connect(field, &QPlainTextEdit::textChanged, this, &EditDialog::refresh);
  addRow(label, field);
  return field;
}

void EditDialog::start(std::function<Request()> read) {
  constexpr int mostRows = 9;
  fields_->setVisible(form_->rowCount() > 0);
  if (form_->rowCount() > mostRows) {
    auto* area = new QScrollArea;
    delete layout()->replaceWidget(fields_, area);
    fields_->setObjectName("page");
    form_->setContentsMargins(10, 10, 10, 10);
    area->setObjectName("card");
    area->setWidgetResizable(true);
    area->setFixedHeight(320);
    area->setWidget(fields_);
  }
  read_ = std::move(read);
  connect(&document_, &Document::snapshotChanged, this, &EditDialog::refresh);
  refresh();
  open();
  if (form_->rowCount() > 0) form_->itemAt(0, QFormLayout::FieldRole)->widget()->setFocus();
}

void EditDialog::refresh() {
  if (!read_) return;
  const Request request = read_();
  isWaiting_ = true;
  apply_->setEnabled(true);
  const auto work = [request](Session& session, auto&) {
    Outcome outcome;
    if (!request) return outcome;
    try {
      outcome.edit = request(session.model());
      outcome.preview = session.project().preview(outcome.edit);
    } catch (const Error& error) {
      outcome.preview.failure = error.what();
    }
    return outcome;
  };
  document_.query(this, Document::Kind::Question, "Trying the edit", work,
                  [this](const Outcome& outcome) { display(outcome); });
}

void EditDialog::display(const Outcome& outcome) {
  const EditPreview& preview = outcome.preview;
  isWaiting_ = false;
  edit_ = preview.title.empty() ? std::nullopt : std::optional(outcome.edit);
  apply_->setEnabled(edit_.has_value());
  const bool hasFailed = !preview.failure.empty();
  headline_->setText(hasFailed ? "✗ It cannot be made" : edit_ ? qt(preview.title) : "Nothing to do yet");
  setTone(headline_, hasFailed ? Tone::Bad : edit_ ? Tone::Plain : Tone::Faint);
  std::vector<std::string> changes = preview.changes;
  if (preview.nodesAfter != preview.nodesBefore)
    changes.insert(changes.begin(), fmt::format("{} → {}", preview.nodesBefore, counted(preview.nodesAfter, "node")));
  changes_->setText(hasFailed ? sentence(preview.failure) + "." : sentences(changes, {}));
  std::vector<std::string> warnings = preview.warnings;
  if (preview.changesResults)
    warnings.emplace_back("it changes the results, so later steps are checked against the edited model");
  warnings_->setText(sentences(warnings, "△ "));
  if (std::exchange(isWanted_, false) && isVisible()) accept();
}

void EditDialog::accept() {
  // Enter may come before the preview of the last key.
  isWanted_ = isWaiting_;
  if (isWaiting_ || !edit_) return;
  document_.edit(*edit_);
  QDialog::accept();
}

std::vector<std::string> namesIn(const QPlainTextEdit& field) {
  std::vector<std::string> names;
  for (const QString& line : field.toPlainText().split('\n', Qt::SkipEmptyParts)) names.push_back(line.toStdString());
  return names;
}

}  // namespace graft::ui
