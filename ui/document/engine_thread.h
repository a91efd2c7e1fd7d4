#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace graft::ui {

/// Runs jobs one after another on a thread of its own. Jobs must not throw anything but Cancelled.
class EngineThread {
 public:
  /// In order of urgency. Commands all run, in turn. Of each other kind only the newest on each topic counts, and it
  /// gives way to anything more urgent, to start again afterwards.
  enum class Kind : uint8_t { Command, Draw, Refresh, Details, Question, Check };
  using Job = std::function<void(const std::stop_token&)>;

  /// `onIdle` is called on the engine thread whenever it runs out of jobs, with how many have been posted.
  explicit EngineThread(std::function<void(uint64_t)> onIdle);
  EngineThread(const EngineThread&) = delete;
  EngineThread& operator=(const EngineThread&) = delete;
  ~EngineThread() { quit(); }

  /// Stops the running job and waits for it. Jobs posted afterwards never run.
  void quit();

  /// Any thread may call these two.
  void post(Kind kind, Job job, const std::string& topic = {});
  uint64_t posted() const;
  /// Stops the running job, and drops the waiting ones.
  void cancel();

 private:
  struct Entry {
    Kind kind;
    std::string topic;
    Job job;
  };
  void loop();

  std::function<void(uint64_t)> onIdle_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Entry> waiting_;
  const Entry* running_ = nullptr;
  std::stop_source stop_;
  bool resume_ = false, quitting_ = false;
  uint64_t posted_ = 0;
  std::thread thread_;
};

}  // namespace graft::ui
