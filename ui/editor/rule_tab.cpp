#include "ui/editor/rule_tab.h"

#include <QKeyEvent>

#include "ui/editor/find_bar.h"

namespace graft::ui {
namespace {

/// Nothing for what is missing or no text, as a file may be while another program writes it.
std::optional<std::string> tryReading(const Path& path) {
  try {
    return readRuleText(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

RuleTab::RuleTab(const Source& source, bool isUntitled)
    : name_(source.name), isBuiltIn_(source.builtIn), isUntitled_(isUntitled) {
  edit_->document()->setMetaInformation(QTextDocument::DocumentUrl, qt(name_));
  edit_->setText(source.text);
  edit_->setReadOnly(!isWritable());
  if (!isWritable()) edit_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  edit_->installEventFilter(this);
  findBar_ = new FindBar(*edit_);
  status_->setObjectName("ruleStatus");
  status_->setContentsMargins(10, 4, 10, 4);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(edit_, 1);
  column->addWidget(findBar_);
  column->addWidget(status_);
  setFocusProxy(edit_);
  connect(edit_->document(), &QTextDocument::modificationChanged, this, &RuleTab::titleChanged);
  if (isBuiltIn_) {
    showBanner("Built-in rules cannot be changed.",
               {button("Copy to my rules", [this] { Q_EMIT copyWanted(); }, true)});
    return;
  }
  if (isPython()) {
    showBanner("Graft follows this file as you save it in your own editor.",
               {button("Copy as a Graft rule", [this] { Q_EMIT copyWanted(); })});
  }
  if (isUntitled_) return;
  watcher_.watch({name_});
  onDisk_ = tryReading(name_);
}

QString RuleTab::title() const { return qt(Path(name_).filename().string()) + (isModified() ? " •" : ""); }

void RuleTab::followDisk() {
  std::optional<std::string> now = tryReading(name_);
  if (now == onDisk_) return;
  const bool wasMissing = !std::exchange(onDisk_, std::move(now));
  if (isPython()) {
    if (onDisk_) edit_->replaceText(*onDisk_);
    edit_->document()->setModified(false);
  } else if (!onDisk_) {
    edit_->document()->setModified(true);
    showBanner("The file is gone from the disk, or cannot be read. Save to keep this text.", {});
  } else if (!isModified() || *onDisk_ == edit_->text()) {
    takeDiskText();
  } else {
    showBanner(
        wasMissing ? "Another program has written this file."
                   : "Another program has changed this file, and so have you.",
        {button("Take theirs", [this] { takeDiskText(); }), button("Keep mine", [this] { showBanner({}, {}); })});
  }
}

void RuleTab::takeDiskText() {
  if (onDisk_) edit_->replaceText(*onDisk_);
  edit_->document()->setModified(false);
  showBanner({}, {});
}

void RuleTab::saveAs(const Path& path, FilesInUse inUse) {
  std::error_code ignored;
  const Path target = identityOf({path.string()});
  std::filesystem::create_directories(target.parent_path(), ignored);
  const std::string text = edit_->text();
  if (!isUntitled_) inUse.emplace_back(name_, FileKind::Rules);
  Destination(target, FileKind::Rules, inUse).write(text);
  onDisk_ = text;
  isUntitled_ = false;
  const std::string oldName = std::exchange(name_, target.string());
  edit_->document()->setModified(false);
  showBanner({}, {});
  watcher_.watch({name_});
  Q_EMIT titleChanged();
  if (oldName != name_) Q_EMIT renamed(oldName);
}

void RuleTab::find() { findBar_->open(); }

void RuleTab::addUnderText(QWidget* widget) {
  static_cast<QVBoxLayout*>(layout())->insertWidget(layout()->indexOf(status_), widget);
}

void RuleTab::setStatus(const QString& text, Tone tone) {
  status_->setText(text);
  setTone(status_, tone);
}

void RuleTab::showBanner(const QString& text, const std::vector<QPushButton*>& buttons) {
  if (QWidget* old = std::exchange(banner_, nullptr)) {
    old->hide();
    old->deleteLater();
  }
  if (text.isEmpty()) return;
  banner_ = new QFrame;
  banner_->setObjectName("heading");
  auto* row = new QHBoxLayout(banner_);
  row->setContentsMargins(10, 4, 10, 4);
  row->addWidget(new ElidedLabel(text, isWritable() ? Tone::Near : Tone::Faint), 1);
  for (QPushButton* choice : buttons) row->addWidget(choice);
  static_cast<QVBoxLayout*>(layout())->insertWidget(0, banner_);
}

bool RuleTab::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  const bool closes = key->keyCombination() == (Qt::ControlModifier | Qt::Key_W);
  if (!closes && !key->matches(QKeySequence::Save) && !key->matches(QKeySequence::Find)) return false;
  event->accept();
  if (event->type() == QEvent::ShortcutOverride) return true;
  if (closes) {
    Q_EMIT closeWanted();
  } else if (key->matches(QKeySequence::Save)) {
    Q_EMIT saveWanted();
  } else {
    find();
  }
  return true;
}

}  // namespace graft::ui
