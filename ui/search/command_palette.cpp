#include "ui/search/command_palette.h"

#include <QMenuBar>

#include "core/base/algorithm.h"

namespace graft::ui {
namespace {

QString nameOf(const QAction& action) {
  return QString(action.text()).replace("&&", "\n").remove('&').replace('\n', '&');
}

}  // namespace

CommandPalette::CommandPalette(QMainWindow& window) : QLineEdit(&window), window_(window) {
  setObjectName("palette");
  setPlaceholderText("Type a command");
  hide();
  suggestions_ = new Suggestions(*this, window);
  connect(this, &QLineEdit::textEdited, this, &CommandPalette::filter);
  connect(suggestions_, &Suggestions::dismissed, this, &CommandPalette::close);
  connect(suggestions_, &Suggestions::chosen, this, [this](int row) {
    close();
    if (row >= 0 && listed_[row].action) listed_[row].action->trigger();
  });
}

void CommandPalette::open() {
  all_.clear();
  for (const QAction* title : window_.menuBar()->actions()) collect(*title->menu(), nameOf(*title));
  if (isHidden()) focusBefore_ = window_.focusWidget();
  const int wide = std::min(600, window_.width() - 16);
  setGeometry((window_.width() - wide) / 2, window_.centralWidget()->y() + 12, wide, 36);
  clear();
  show();
  raise();
  setFocus();
  filter();
}

void CommandPalette::collect(QMenu& menu, const QString& path) {
  // Some menus are filled only then.
  Q_EMIT menu.aboutToShow();
  for (QAction* action : menu.actions()) {
    if (action->menu()) {
      collect(*action->menu(), path + " › " + nameOf(*action));
    } else if (!action->isSeparator()) {
      all_.push_back({path, action});
    }
  }
}

void CommandPalette::filter() {
  const QStringList words = text().split(' ', Qt::SkipEmptyParts);
  const auto hasWords = [&](const QString& name) {
    return std::ranges::all_of(words, [&](const QString& word) { return name.contains(word, Qt::CaseInsensitive); });
  };
  listed_ = all_;
  std::erase_if(listed_, [&](const Entry& entry) {
    return !entry.action || !hasWords(entry.menu + " " + nameOf(*entry.action));
  });
  std::ranges::stable_sort(listed_, {}, [&](const Entry& entry) {
    const QString name = nameOf(*entry.action);
    return std::tuple(!entry.action->isEnabled(), !name.startsWith(text().trimmed(), Qt::CaseInsensitive),
                      !hasWords(name), entry.menu.count("›"));
  });
  const auto rowOf = [](const Entry& entry) {
    const QString keys = entry.action->shortcut().toString(QKeySequence::NativeText);
    return Suggestions::Row{{}, nameOf(*entry.action), keys.isEmpty() ? entry.menu : keys, entry.action->isEnabled()};
  };
  suggestions_->offer(mapped(listed_, rowOf), listed_.empty() ? "No command has that in its name" : "",
                      !listed_.empty() && listed_[0].action->isEnabled() ? 0 : -1);
}

void CommandPalette::close() {
  if (isHidden()) return;
  const QPointer<QWidget> before = hasFocus() ? focusBefore_ : nullptr;
  hide();
  if (before) before->setFocus();
}

}  // namespace graft::ui
