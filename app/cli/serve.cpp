// A request is a line of JSON on standard input, and its answer a line on standard output. An empty line cancels the
// request before it, and the end of the input ends all.
#include <condition_variable>
#include <deque>
#include <iostream>
#include <mutex>
#include <thread>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/service/service.h"

namespace graft::cli {
namespace {

class Requests {
 public:
  struct Request {
    std::string text;
    std::stop_source stop;
  };

  void readAll() {
    for (std::string line; std::getline(std::cin, line);) {
      const std::scoped_lock lock(mutex_);
      if (line.empty()) {
        newest_.request_stop();
        continue;
      }
      newest_ = waiting_.emplace_back(std::move(line)).stop;
      arrived_.notify_one();
    }
    const std::scoped_lock lock(mutex_);
    newest_.request_stop();
    isOver_ = true;
    arrived_.notify_one();
  }

  /// Nothing once the input has ended.
  std::optional<Request> next() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return isOver_ || !waiting_.empty(); });
    if (waiting_.empty()) return std::nullopt;
    Request request = std::move(waiting_.front());
    waiting_.pop_front();
    return request;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Request> waiting_;
  std::stop_source newest_;
  bool isOver_ = false;
};

}  // namespace

Exit runServe(const Options& /*options*/) {
  Requests requests;
  const std::jthread reader([&] { requests.readAll(); });
  Service service;
  while (const std::optional<Requests::Request> request = requests.next()) {
    printLine(service.answer(request->text, request->stop.get_token()));
    std::fflush(stdout);
  }
  return Exit::Done;
}

}  // namespace graft::cli
