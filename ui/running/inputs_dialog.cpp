#include "ui/running/inputs_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QRegularExpressionValidator>

#include "core/base/algorithm.h"
#include "core/base/text.h"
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
  for (DataOption& data : form.choice.data) {
    if (data.input.empty() && form.inputs.size() == 1) data.input = form.inputs[0].name;
  }
  return form;
}

/// What follows "NAME=" in one of the items.
QString givenFor(const std::vector<std::string>& items, const std::string& name) {
  const auto found = std::ranges::find_if(items, [&](const std::string& item) { return item.starts_with(name + "="); });
  return found == items.end() ? QString() : qt(found->substr(name.size() + 1));
}

class InputsDialog : public QDialog {
  static constexpr int shortField = 110, mostThreads = 256;

 public:
  InputsDialog(Shell& shell, const Form& form) : QDialog(&shell.window()), document_(shell.document()) {
    setObjectName("inputs");
    setWindowTitle("Sizes and data");
    setAttribute(Qt::WA_DeleteOnClose);
    auto* fields = new QWidget;
    grid_ = new QGridLayout(fields);
    grid_->setContentsMargins({});
    grid_->setHorizontalSpacing(12);
    grid_->setColumnStretch(1, 1);
    if (!form.dims.empty()) addHeading({"Named sizes"});
    for (const std::string& name : form.dims)
      dims_.emplace_back(name, addField(name, givenFor(form.choice.dims, name), "guessed"))
          .second->setFixedWidth(shortField);
    addHeading({"Inputs", "Shape", "Data"});
    addInputs(form);
    addHeading({"Timing"});
    threads_ = addField("Threads", QString::number(form.choice.threads), "1");
    threads_->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,3}"), this));
    threads_->setFixedWidth(shortField);
    grid_->setRowStretch(grid_->rowCount(), 1);

    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setWidget(fields);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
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
    fields->findChild<QLineEdit*>()->setFocus();
    resize(720, std::min(fields->sizeHint().height() + 140, 640));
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

  /// It starts a row.
  void addName(const QString& name, Tone tone = Tone::Plain) {
    auto* label = new ElidedLabel(name, tone);
    label->setMaximumWidth(240);
    grid_->addWidget(label, grid_->rowCount(), 0);
  }

  QLineEdit* addField(const std::string& name, const QString& text, const QString& hint) {
    auto* field = new QLineEdit(text);
    field->setAccessibleName(qt(name));
    field->setPlaceholderText(hint);
    addName(qt(name));
    grid_->addWidget(field, grid_->rowCount() - 1, 1);
    return field;
  }

  void addInputs(const Form& form) {
    // These come first, so that the file of a single input wins.
    std::vector<DataOption> others = form.choice.data;
    std::erase_if(others, [&](const DataOption& data) { return findNamed(form.inputs, data.input) != nullptr; });
    if (others.empty() && form.inputs.size() > 1) others.emplace_back();
    for (const DataOption& data : others) {
      data.input.empty() ? addName("Several, from an .npz", Tone::Faint) : addName(qt(data.input));
      addFile(data);
    }
    for (const Form::Input& input : form.inputs) {
      QLineEdit* field = addField(input.name, givenFor(form.choice.shapes, input.name), qt(input.type));
      field->setToolTip(tooltip(qt(input.type) + "\nGive its sizes as in 1×3×224×224, or 1,3,224,224."));
      shapes_.emplace_back(input.name, field);
      DataOption newest{input.name};
      for (const DataOption& data : form.choice.data) {
        if (data.input == input.name) newest = data;
      }
      addFile(newest);
    }
  }

  void addFile(const DataOption& data) {
    const size_t index = data_.size();
    data_.push_back(data);
    auto* file = new QPushButton;
    file->setAutoDefault(false);
    file->setAccessibleName(data.input.empty() ? "Data of several inputs" : "Data of " + qt(data.input));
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
    InputChoice choice{.data = data_, .threads = std::clamp(threads_->text().toInt(), 1, mostThreads)};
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
  QLineEdit* threads_;
  QLabel* refusal_ = paragraph({}, Tone::Bad);
};

}  // namespace

void askForInputs(Shell& shell) {
  shell.document().task("Reading the inputs", [&shell](Session& session, auto&) {
    shell.document().onWindowThread(
        [&shell, form = formOf(session.project())] { (new InputsDialog(shell, form))->open(); });
  });
}

QWidget* inputsNote(Shell& shell, const std::string& inputs, bool guessedSizes, const InputChoice& choice) {
  constexpr int aboutTwoLines = 500;
  auto* note = new QWidget;
  auto* grid = new QGridLayout(note);
  grid->setContentsMargins({});
  grid->setVerticalSpacing(0);
  grid->setColumnStretch(0, 1);
  QPushButton* change = button(inputs.empty() ? "Sizes and data…" : "Change…", [&shell] { askForInputs(shell); });
  change->setFlat(!inputs.empty());
  grid->addWidget(change, 0, inputs.empty() ? 0 : 1, Qt::AlignTop | Qt::AlignLeft);
  if (inputs.empty()) return note;

  const auto files = mapped(choice.data, [](const DataOption& data) { return data.file.filename().string(); });
  const std::string source = files.empty()       ? "Generated data"
                             : files.size() == 1 ? "Data from " + files[0]
                                                 : "Data from " + counted(files.size(), "file");
  grid->addWidget(
      paragraph(qt(source + (guessedSizes ? ", guessed sizes" : "")), guessedSizes ? Tone::Near : Tone::Faint), 0, 0);
  QLabel* shapes = paragraph(note->fontMetrics().elidedText(qt(inputs), Qt::ElideRight, aboutTwoLines), Tone::Faint);
  shapes->setToolTip(tooltip(qt(inputs)));
  grid->addWidget(shapes, 1, 0, 1, 2);
  return note;
}

}  // namespace graft::ui
