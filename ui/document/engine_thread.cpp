#include "ui/document/engine_thread.h"

#include <algorithm>

#include "core/base/cancel.h"

namespace graft::ui {

EngineThread::EngineThread(std::function<void(uint64_t)> onIdle)
    : onIdle_(std::move(onIdle)), thread_([this] { loop(); }) {}

void EngineThread::quit() {
  {
    const std::scoped_lock lock(mutex_);
    quitting_ = true;
    stop_.request_stop();
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void EngineThread::post(Kind kind, Job job) {
  const std::scoped_lock lock(mutex_);
  if (kind != Kind::Command) std::erase_if(waiting_, [&](const Entry& entry) { return entry.kind == kind; });
  waiting_.insert(std::ranges::upper_bound(waiting_, kind, {}, &Entry::kind), {kind, std::move(job)});
  // A job that posts its own follow-up is about to end anyway.
  if (running_ && running_ != Kind::Command && kind <= *running_ && std::this_thread::get_id() != thread_.get_id()) {
    resume_ = resume_ && kind != *running_;
    stop_.request_stop();
  }
  wake_.notify_one();
  ++posted_;
}

void EngineThread::cancel() {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
  resume_ = false;
  stop_.request_stop();
  wake_.notify_one();
}

void EngineThread::loop() {
  std::unique_lock lock(mutex_);
  while (!quitting_) {
    if (waiting_.empty()) {
      onIdle_(posted_);
      wake_.wait(lock);
      continue;
    }
    Entry entry = std::move(waiting_.front());
    waiting_.pop_front();
    running_ = entry.kind;
    resume_ = true;
    stop_ = {};
    const std::stop_token stop = stop_.get_token();
    bool interrupted = false;
    lock.unlock();
    try {
      entry.job(stop);
    } catch (const Cancelled&) {
      interrupted = true;
    }
    lock.lock();
    running_.reset();
    const auto place = std::ranges::lower_bound(waiting_, entry.kind, {}, &Entry::kind);
    if (interrupted && resume_ && (place == waiting_.end() || place->kind != entry.kind))
      waiting_.insert(place, std::move(entry));
  }
}

}  // namespace graft::ui
