#include "os/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "core/limits.h"

namespace replay::os {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t pipeBytes = std::size_t{1} << 16;
constexpr std::size_t keptErrorBytes = 4096;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) failWithErrno("a pipe", "create it");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
};

Descriptor nonBlocking(Descriptor descriptor) {
  ::fcntl(descriptor.number(), F_SETFL, O_NONBLOCK);
  return descriptor;
}

Descriptor openNull() { return Descriptor(::open("/dev/null", O_RDWR | O_CLOEXEC)); }

std::vector<std::pair<int, int>> asStandardStreams(const Descriptor& input,
                                                   const Descriptor& output,
                                                   const Descriptor& errors) {
  return {{input.number(), STDIN_FILENO},
          {output.number(), STDOUT_FILENO},
          {errors.number(), STDERR_FILENO}};
}

/// Appends what can be read at once, and closes `from` at its end.
bool readSome(Descriptor& from, std::string& into) {
  std::array<char, pipeBytes> piece;
  const ssize_t count = ::read(from.number(), piece.data(), piece.size());
  if (count == 0) from = Descriptor();
  if (count > 0) into.append(piece.data(), count);
  return count > 0;
}

}  // namespace

ChildProcess::Process::~Process() {
  if (id == 0 || reaped) return;
  ::kill(leadsGroup ? -id : id, SIGKILL);
  while (::waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

bool ChildProcess::Process::hasEnded() {
  reaped = reaped || ::waitpid(id, &status, WNOHANG) != 0;
  return reaped;
}

ChildProcess::ChildProcess(const Launch& launch) {
  // If this process is killed, it cannot clean up. So a guard process waits for the pipe from us to
  // close, and then kills the whole group.
  Pipe lifeline;
  const Descriptor null = openNull();
  guard_.leadsGroup = true;
  guard_.id = spawn({{"/bin/sh", "-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"}},
                    {asStandardStreams(lifeline.reading, null, null), 0});
  lifeline_ = std::move(lifeline.writing);

  Pipe input;
  Pipe output;
  Pipe errors;
  program_.id =
      spawn(launch, {asStandardStreams(input.reading, output.writing, errors.writing), guard_.id});
  childsInput_ = std::move(input.reading);
  input_ = nonBlocking(std::move(input.writing));
  output_ = nonBlocking(std::move(output.reading));
  errors_ = nonBlocking(std::move(errors.reading));
}

void ChildProcess::send(std::string_view text) {
  pending_.erase(0, std::exchange(sent_, 0));
  pending_ += text;
  writePending();
}

void ChildProcess::writePending() {
  const ssize_t count = ::write(input_.number(), pending_.data() + sent_, pending_.size() - sent_);
  if (count > 0) sent_ += count;
}

bool ChildProcess::readErrors() {
  const bool any = readSome(errors_, errorTail_);
  if (errorTail_.size() > keptErrorBytes) errorTail_.erase(0, errorTail_.size() - keptErrorBytes);
  return any;
}

bool ChildProcess::exchange(std::chrono::milliseconds longest) {
  std::array<pollfd, 3> watched = {{{output_.number(), POLLIN},
                                    {errors_.number(), POLLIN},
                                    {sent_ < pending_.size() ? input_.number() : -1, POLLOUT}}};
  if (::poll(watched.data(), watched.size(), static_cast<int>(longest.count())) <= 0) return false;
  if (watched[0].revents != 0) readSome(output_, received_);
  if (watched[1].revents != 0) readErrors();
  if (watched[2].revents != 0) writePending();
  return true;
}

ChildProcess::Outcome ChildProcess::readLine(std::string_view& line,
                                             std::chrono::milliseconds timeout,
                                             const std::function<bool()>& shouldStop) {
  std::size_t end = received_.find('\n', taken_);
  if (end == std::string::npos) {
    received_.erase(0, std::exchange(taken_, 0));
    const Clock::time_point start = Clock::now();
    for (bool isLate = false; end == std::string::npos;) {
      const std::size_t searched = received_.size();
      if (output_.number() < 0) return Outcome::Ended;
      if (searched > limits::lineBytes) return Outcome::TooLong;
      if (isLate) return Outcome::TimedOut;
      // One more look follows the deadline, in case it was this process that was stopped.
      const Clock::duration waited = Clock::now() - start;
      isLate = timeout != 0ms && waited >= timeout;
      if (waited > 2s && shouldStop && shouldStop()) return Outcome::Stopped;
      // A child of the program may hold the pipe open after the program has died.
      if (!exchange(isLate ? 0ms : 20ms) && program_.hasEnded() && !exchange(0ms)) {
        return Outcome::Ended;
      }
      end = received_.find('\n', searched);
    }
  }
  line = std::string_view(received_).substr(taken_, end - taken_);
  taken_ = end + 1;
  return Outcome::Line;
}

void ChildProcess::awaitEnd() {
  const Clock::time_point deadline = Clock::now() + 500ms;
  while (!program_.hasEnded() && Clock::now() < deadline) {
    received_.clear();
    taken_ = 0;
    if (output_.number() >= 0) {
      exchange(5ms);
    } else if (!readErrors()) {
      std::this_thread::sleep_for(100us);
    }
  }
}

void ChildProcess::dismiss() {
  input_ = Descriptor();
  awaitEnd();
}

std::string ChildProcess::howItEnded() {
  awaitEnd();
  if (!program_.reaped) return "closed its standard output";
  if (WIFEXITED(program_.status)) {
    return fmt::format("exited with status {}", WEXITSTATUS(program_.status));
  }
  const int signal = WTERMSIG(program_.status);
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

const std::string& ChildProcess::errorTail() {
  readErrors();
  return errorTail_;
}

ClaimedStreams::ClaimedStreams() {
  ::dup2(openNull().number(), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

}  // namespace replay::os
