// A message is its length in 8 bytes, and then its bytes, over one socket that is the child's standard input.
#include "core/worker/child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>

#include "core/base/cancel.h"
#include "core/base/error.h"

namespace graft {
namespace {

constexpr int statusWithoutMemory = 3;

/// Moves messages, and calls `whileWaiting` now and then, which may throw. The calls are false at the end of the
/// stream.
class Channel {
 public:
  Channel(int socket, std::function<void()> whileWaiting) : socket_(socket), whileWaiting_(std::move(whileWaiting)) {}

  bool send(const std::string& message) {
    const uint64_t size = message.size();
    return sendBytes(reinterpret_cast<const char*>(&size), sizeof size) && sendBytes(message.data(), size);
  }

  bool receive(std::string& message) {
    uint64_t size = 0;
    if (!receiveBytes(reinterpret_cast<char*>(&size), sizeof size)) return false;
    message.resize(size);
    return receiveBytes(message.data(), size);
  }

 private:
  template <class Transfer>
  bool transfer(size_t size, short event, Transfer some) {
    constexpr int pauseMilliseconds = 20;
    for (size_t done = 0; done < size;) {
      if (whileWaiting_) whileWaiting_();
      pollfd wanted{socket_, event, 0};
      if (::poll(&wanted, 1, whileWaiting_ ? pauseMilliseconds : -1) <= 0) continue;
      const ssize_t moved = some(done);
      if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR)) return false;
      done += std::max<ssize_t>(moved, 0);
    }
    return true;
  }

  bool sendBytes(const char* data, size_t size) {
    return transfer(size, POLLOUT, [&](size_t done) {
      return ::send(socket_, data + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
    });
  }
  bool receiveBytes(char* data, size_t size) {
    return transfer(size, POLLIN, [&](size_t done) { return ::recv(socket_, data + done, size - done, MSG_DONTWAIT); });
  }

  int socket_;
  std::function<void()> whileWaiting_;
};

}  // namespace

void Child::start() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot talk to {}", program_.string());
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  // A crash is reported in Graft's words, and what the foreign code prints as it dies would only confuse.
  if (errors_ == Errors::Hidden) ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string name = program_.string();
  std::vector<char*> arguments{name.data()};
  for (std::string& argument : arguments_) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  const int error = ::posix_spawnp(&process_, name.c_str(), &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return;
  process_ = -1;
  throw FileError(fmt::format("cannot start {}: {}", name, std::generic_category().message(error)));
}

void Child::kill() {
  if (process_ < 0) return;
  ::kill(process_, SIGKILL);
  ::waitpid(std::exchange(process_, -1), nullptr, 0);
  socket_ = Descriptor();
}

bool Child::isRunning() {
  if (pollfd ended{socket_.get(), POLLRDHUP, 0}; process_ >= 0 && ::poll(&ended, 1, 0) > 0) kill();
  return process_ >= 0;
}

void Child::reportCrash(std::string_view what) {
  int status = 0;
  ::waitpid(std::exchange(process_, -1), &status, 0);
  socket_ = Descriptor();
  if (WIFEXITED(status) && WEXITSTATUS(status) == statusWithoutMemory)
    throw Crash(fmt::format("there is not enough memory for {}", what), true);
  // That is how the system takes memory back.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    throw Crash(fmt::format("{} was killed, most likely for lack of memory", what), true);
  throw Crash(fmt::format("{} crashed", what), false);
}

std::string Child::ask(const std::string& request, std::string_view what, std::chrono::seconds limit,
                       const std::stop_token& stop) {
  throwIfStopped(stop);
  // One that has died since its last job is not this job's failure.
  if (!isRunning()) start();
  ++requestCount_;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  Channel channel(socket_.get(), [&] {
    throwIfStopped(stop);
    if (std::chrono::steady_clock::now() > deadline) fail("{} gave no answer in {} seconds", what, limit.count());
  });
  try {
    std::string reply;
    if (!channel.send(request) || !channel.receive(reply)) reportCrash(what);
    return reply;
  } catch (...) {
    kill();
    throw;
  }
}

void serveRequests(const std::function<std::string(std::string)>& answer) {
  // Ctrl-C reaches both. Ending first would look like a crash of the job, and the parent would go on without it.
  for (const int signal : {SIGINT, SIGHUP}) std::signal(signal, SIG_IGN);
  // When memory runs out, the system is to end this process, and not the one that holds the user's work.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // A job that hangs would otherwise outlive a parent that was killed.
  std::thread([] {
    pollfd parent{STDIN_FILENO, POLLRDHUP, 0};
    while (::poll(&parent, 1, -1) <= 0) {
    }
    ::_exit(0);
  }).detach();
  Channel channel(STDIN_FILENO, nullptr);
  try {
    for (bool open = true; open;) {
      std::string request;
      open = channel.receive(request) && channel.send(answer(std::move(request)));
    }
  } catch (const std::bad_alloc&) {
    ::_exit(statusWithoutMemory);
  }
}

}  // namespace graft
