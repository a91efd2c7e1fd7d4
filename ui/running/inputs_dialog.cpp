#include "ui/running/inputs_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QSpinBox>

#include "core/base/algorithm.h"
#include "core/edits/named_inputs.h"
#include "core/session/session.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

struct Form {
  struct Input {
    std::string name, type;
  };
  std::vector<std::string> dims;
  std::vector<Input> inputs;
  InputChoice choice;
};

Form formOf(Project& project) {
  const Model& model = project.model();
  Form form{.dims = sizeNamesOf(model), .choice = project.inputChoice()};
  for (const ValueId id : inputsOf(model)) {
    // Some exports have hundreds of weights among their inputs.
    if (!model[id].initializer) form.inputs.emplace_back(model[id].name, typeText(model[id].facts.type));
  }
  return form;
}

/// What follows "NAME=" in one of the items.
QString givenFor(const std::vector<std::string>& items, const std::string& name) {
  const auto found = std::ranges::find_if(items, [&](const std::string& item) { return item.starts_with(name + "="); });
  return found == items.end() ? QString() : qt(found->substr(name.size() + 1));
}

class InputsDialog : public QDialog {
 public:
  InputsDialog(Shell& shell, const Form& form) : QDialog(&shell.window()), document_(shell.document()) {
    setObjectName("inputs");
    setWindowTitle("Sizes and data");
    setAttribute(Qt::WA_DeleteOnClose);
    auto* fields = new QWidget;
    grid_ = new QGridLayout(fields);
    grid_->setContentsMargins({});
    grid_->setHorizontalSpacing(12);
    grid_->setColumnStretch(0, 1);
    if (!form.dims.empty()) addHeading({"Named sizes"});
    for (const std::string& name : form.dims)
      dims_.emplace_back(name, addField(name, givenFor(form.choice.dims, name), "guessed"));
    addHeading({"Inputs", "Shape", "Data"});
    for (const Form::Input& input : form.inputs) addInput(input, form.choice);
    addHeading({"Timing"});
    threads_->setRange(1, 256);
    threads_->setValue(form.choice.threads);
    threads_->setAccessibleName("Threads");
    grid_->addWidget(new QLabel("Threads"), grid_->rowCount(), 0);
    grid_->addWidget(threads_, grid_->rowCount() - 1, 1);
    grid_->setRowStretch(grid_->rowCount(), 1);

    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setWidget(fields);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* use = button("Use these", [this] { submit(); }, true);
    buttons->addButton(use, QDialogButtonBox::ActionRole);
    use->setDefault(true);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(18, 16, 18, 14);
    column->setSpacing(10);
    column->addWidget(
        paragraph("Checks, runs and profiles all use these. What you leave empty is generated.", Tone::Faint));
    column->addWidget(scroll, 1);
    column->addWidget(refusal_);
    column->addWidget(buttons);
    resize(720, std::min(fields->sizeHint().height() + 160, 640));
  }

 private:
  void addHeading(const QStringList& titles) {
    const int row = grid_->rowCount();
    for (int column = 0; column < titles.size(); ++column) {
      QLabel* label = paragraph(titles[column], Tone::Plain, true);
      label->setContentsMargins(0, 8, 0, 0);
      grid_->addWidget(label, row, column);
    }
  }

  QLineEdit* addField(const std::string& name, const QString& text, const QString& hint) {
    auto* field = new QLineEdit(text);
    field->setAccessibleName(qt(name));
    field->setPlaceholderText(hint);
    field->setMinimumWidth(220);
    grid_->addWidget(new ElidedLabel(qt(name)), grid_->rowCount(), 0);
    grid_->addWidget(field, grid_->rowCount() - 1, 1);
    return field;
  }

  void addInput(const Form::Input& input, const InputChoice& choice) {
    shapes_.emplace_back(input.name, addField(input.name, givenFor(choice.shapes, input.name), qt(input.type)));
    const auto old = std::ranges::find(choice.data, input.name, &DataOption::input);
    const size_t index = data_.size();
    data_.push_back({input.name, old == choice.data.end() ? Path() : old->file});
    auto* file = new QPushButton;
    file->setAutoDefault(false);
    file->setAccessibleName("Data of " + qt(input.name));
    const auto show = [this, file, index] {
      const Path& path = data_[index].file;
      const QString name = file->fontMetrics().elidedText(qt(path.filename().string()), Qt::ElideMiddle, 150);
      file->setText(path.empty() ? "Choose a file…" : "✕ " + QString(name).replace('&', "&&"));
      file->setToolTip(path.empty() ? QString() : tooltip(qt(path.string()) + "\nClick to generate the data again"));
    };
    connect(file, &QPushButton::clicked, this, [this, index, show] {
      data_[index].file = data_[index].file.empty() ? chooseFile() : Path();
      show();
    });
    show();
    grid_->addWidget(file, grid_->rowCount() - 1, 2);
  }

  Path chooseFile() {
    return pathOf(QFileDialog::getOpenFileName(this, "Choose the data",
                                               dialogPathOf(document_.status().path.parent_path()),
                                               "Arrays (*.npy *.npz *.pb);;All files (*)"));
  }

  void submit() {
    InputChoice choice{.data = data_, .threads = threads_->value()};
    std::erase_if(choice.data, [](const DataOption& data) { return data.file.empty(); });
    for (const auto& [fields, items] : {std::pair(&dims_, &choice.dims), {&shapes_, &choice.shapes}}) {
      for (const auto& [name, field] : *fields) {
        const QString text = field->text().trimmed().replace(u'×', u'x');
        if (!text.isEmpty()) items->push_back(name + "=" + text.toStdString());
      }
    }
    document_.chooseInputs(choice, [self = QPointer(this)](const QString& refusal) {
      if (self) refusal.isEmpty() ? self->accept() : self->refusal_->setText(refusal + ".");
    });
  }

  Document& document_;
  QGridLayout* grid_;
  std::vector<std::pair<std::string, QLineEdit*>> dims_, shapes_;
  std::vector<DataOption> data_;
  QSpinBox* threads_ = new QSpinBox;
  QLabel* refusal_ = paragraph({}, Tone::Bad);
};

}  // namespace

void askForInputs(Shell& shell) {
  shell.document().task("Reading the inputs", [&shell](Session& session, auto&) {
    shell.document().onWindowThread(
        [&shell, form = formOf(session.project())] { (new InputsDialog(shell, form))->open(); });
  });
}

QWidget* inputsNote(Shell& shell, const std::string& inputs, bool guessedSizes) {
  auto* note = new QWidget;
  auto* row = new QHBoxLayout(note);
  row->setContentsMargins({});
  row->addWidget(new ElidedLabel(inputs.empty() ? "" : qt((guessedSizes ? "On guessed sizes: " : "On ") + inputs),
                                 guessedSizes ? Tone::Near : Tone::Faint),
                 1);
  QPushButton* change = button("Change…", [&shell] { askForInputs(shell); });
  change->setFlat(true);
  row->addWidget(change);
  return note;
}

}  // namespace graft::ui
