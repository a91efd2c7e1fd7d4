#pragma once

#include "core/view/view_state.h"
#include "ui/document/engine_thread.h"
#include "ui/document/scene.h"

namespace graft::ui {

/// Lays out views on a thread of its own, so that the engine can search meanwhile.
class LayoutThread {
 public:
  using Deliver = std::function<void(std::shared_ptr<const View>, std::shared_ptr<const Scene>)>;

  using Complain = std::function<void(const std::string&)>;

  /// All three are called on its thread.
  LayoutThread(Deliver deliver, Complain complain, std::function<void(uint64_t)> onIdle);

  EngineThread& thread() { return thread_; }
  // Any thread may call these.
  /// Takes the place of the one before.
  void layOut(View draft);

  /// Lets go of something that would take the window's thread too long to free.
  void dispose(std::shared_ptr<const void> garbage);

 private:
  Deliver deliver_;
  Complain complain_;

  EngineThread thread_;
};

}  // namespace graft::ui
