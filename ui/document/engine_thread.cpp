#include "ui/document/engine_thread.h"

#include <algorithm>

#include "core/base/ambient_stop.h"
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

void EngineThread::post(Kind kind, Job job, const std::string& topic) {
  const auto isReplaced = [&](const Entry& entry) {
    return kind != Kind::Command && entry.kind == kind && entry.topic == topic;
  };
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiting_, isReplaced);
  waiting_.insert(std::ranges::upper_bound(waiting_, kind, {}, &Entry::kind), {kind, topic, std::move(job)});
  if (running_ && isReplaced(*running_)) resume_ = false;
  // A job that posts its own follow-up is about to end anyway.
  if (running_ && (kind < running_->kind || isReplaced(*running_)) && std::this_thread::get_id() != thread_.get_id())
    stop_.request_stop();
  wake_.notify_one();
  ++posted_;
}

uint64_t EngineThread::posted() const {
  const std::scoped_lock lock(mutex_);
  return posted_;
}

void EngineThread::cancel() {
  // A job may hold the last reference to a model, which is freed only after the lock.
  decltype(waiting_) dropped;
  const std::scoped_lock lock(mutex_);
  dropped.swap(waiting_);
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
    running_ = &entry;
    resume_ = true;
    stop_ = {};
    const std::stop_token stop = stop_.get_token();
    bool interrupted = false;
    lock.unlock();
    try {
      const AmbientStop ambient(stop);
      entry.job(stop);
    } catch (const Cancelled&) {
      interrupted = true;
    }
    lock.lock();
    running_ = nullptr;
    const auto place = std::ranges::lower_bound(waiting_, entry.kind, {}, &Entry::kind);
    if (interrupted && resume_) waiting_.insert(place, std::move(entry));
  }
}

}  // namespace graft::ui
