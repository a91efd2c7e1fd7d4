#include "ui/document/layout_thread.h"

#include <atomic>

namespace graft::ui {

LayoutThread::LayoutThread(Deliver deliver, Complain complain, std::function<void(uint64_t)> onIdle)
    : deliver_(std::move(deliver)), complain_(std::move(complain)), thread_(std::move(onIdle)) {}

void LayoutThread::layOut(View draft) {
  thread_.post(EngineThread::Kind::Draw, [this, view = std::make_shared<View>(std::move(draft))](auto&) {
    try {
      view->drawing = graft::layOut(std::move(view->drawing.picture));
      deliver_(view, std::make_shared<const Scene>(std::shared_ptr<const Drawing>(view, &view->drawing)));
    } catch (const std::exception& error) {
      complain_(error.what());
    }
  });
}

void LayoutThread::dispose(std::shared_ptr<const void> garbage) {
  static std::atomic<uint64_t> serial = 0;
  thread_.post(
      EngineThread::Kind::Check, [garbage = std::move(garbage)](auto&) mutable { garbage.reset(); },
      std::to_string(++serial));
}

}  // namespace graft::ui
