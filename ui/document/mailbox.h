#pragma once

#include <QObject>
#include <deque>
#include <functional>
#include <mutex>

namespace graft::ui {

/// Runs what any thread posts, in order, on the thread that made it. Unlike a queued call, it hands things over under
/// a lock that ThreadSanitizer can see.
class Mailbox : public QObject {
 public:
  void post(std::function<void()> action);

 protected:
  void customEvent(QEvent* event) override;

 private:
  std::mutex mutex_;
  std::deque<std::function<void()>> waiting_;
};

}  // namespace graft::ui
