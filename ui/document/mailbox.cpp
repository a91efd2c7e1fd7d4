#include "ui/document/mailbox.h"

#include <QCoreApplication>

namespace graft::ui {

void Mailbox::post(std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(action));
  QCoreApplication::postEvent(this, new QEvent(QEvent::User));
}

void Mailbox::customEvent(QEvent* /*event*/) {
  std::unique_lock lock(mutex_);
  const std::function<void()> action = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  action();
}

}  // namespace graft::ui
