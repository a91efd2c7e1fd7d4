#include "ui/document/layout_thread.h"

#include "core/base/cancel.h"

namespace graft::ui {

LayoutThread::LayoutThread(Deliver deliver, Complain complain, std::function<void(uint64_t)> onIdle)
    : deliver_(std::move(deliver)), complain_(std::move(complain)), thread_(std::move(onIdle)) {}

void LayoutThread::layOut(View draft) {
  // Only a newer draft or a cancel stops this job, so it never starts again without its picture.
  thread_.post(EngineThread::Kind::Draw, [this, draft = std::move(draft)](const std::stop_token& stop) mutable {
    try {
      refine(std::move(draft), stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      complain_(error.what());
    }
  });
}

void LayoutThread::refine(View draft, const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto solver = [&](const DotProblem& problem) { return worker_.solve(problem, stop); };
  Picture picture = std::exchange(draft.drawing.picture, {});
  for (std::chrono::milliseconds patience = 30ms;; patience = 800ms) {
    auto view = std::make_shared<View>(draft);
    view->drawing = layouter_.layOut(std::exchange(picture, {}), solver, Layouter::Haste{focus_, patience});
    deliver_(view, std::make_shared<const Scene>(std::shared_ptr<const Drawing>(view, &view->drawing)));
    if (view->drawing.provisional == 0) return;
    throwIfStopped(stop);
    picture = view->drawing.picture;
  }
}

void LayoutThread::dispose(std::shared_ptr<const void> garbage) {
  static std::atomic<uint64_t> serial = 0;
  thread_.post(
      EngineThread::Kind::Check, [garbage = std::move(garbage)](auto&) mutable { garbage.reset(); },
      std::to_string(++serial));
}

}  // namespace graft::ui
