#include "os/child_process.h"

#include <array>
#include <thread>
#include <utility>

#include "core/limits.h"

namespace replay::os {

using namespace std::chrono_literals;

ChildProcess::ChildProcess(const Launch& launch) {
  Descriptor input;
  Descriptor output;
  Descriptor errors;
  input_ = Pipe::create(Pipe::Direction::ToChild, input);
  output_ = Pipe::create(Pipe::Direction::FromChild, output);
  errors_ = Pipe::create(Pipe::Direction::FromChild, errors);
  program_.emplace(launch, SpawnOptions{&input, &output, &errors});
}

void ChildProcess::talkOver(Socket socket) {
  socket_.emplace(std::move(socket));
  usesSocket_ = true;
  if (onLog) onLog(std::string_view(received_).substr(taken_), true);
  received_.clear();
  pending_.clear();
  taken_ = sent_ = 0;
}

void ChildProcess::send(std::string_view text) {
  pending_.erase(0, std::exchange(sent_, 0));
  pending_ += text;
  writePending();
}

void ChildProcess::writePending() {
  const Bytes rest = asBytes(pending_).subspan(sent_);
  if (rest.empty() || (usesSocket_ && !socket_)) return;
  // If the program is gone, that shows when its answer is read.
  sent_ += (socket_ ? socket_->send(rest) : input_.send(rest)).value_or(rest.size());
}

void ChildProcess::readAnswers() {
  if (!usesSocket_) return void(output_.receive(received_));
  if (!socket_) return;
  std::array<std::uint8_t, std::size_t{1} << 16> piece;
  const std::optional<std::size_t> count = socket_->receive(piece);
  count ? void(received_ += asText(Bytes(piece).first(*count))) : socket_.reset();
}

bool ChildProcess::readLog(Pipe& pipe) {
  std::string text;
  if (!pipe.receive(text)) return false;
  if (onLog) onLog(text, &pipe == &output_);
  return true;
}

bool ChildProcess::readErrors() {
  const bool printed = usesSocket_ && readLog(output_);
  return readLog(errors_) || printed;
}

bool ChildProcess::exchange(std::chrono::milliseconds longest) {
  std::array<Readiness, 4> wanted = {output_.readyToReceive(), errors_.readyToReceive()};
  if (socket_) wanted[2] = socket_->readyToReceive();
  if (sent_ < pending_.size()) wanted[3] = socket_ ? socket_->readyToSend() : input_.readyToSend();
  if (!waitForAny(wanted, longest)) return false;
  readAnswers();
  readErrors();
  writePending();
  return true;
}

ChildProcess::Outcome ChildProcess::readLine(std::string_view& line,
                                             std::chrono::milliseconds timeout) {
  std::size_t end = received_.find('\n', taken_);
  if (end == std::string::npos) {
    received_.erase(0, std::exchange(taken_, 0));
    const Clock::time_point start = Clock::now();
    for (bool isLate = false; end == std::string::npos;) {
      const std::size_t searched = received_.size();
      if (!canAnswer()) return Outcome::Ended;
      if (searched > limits::lineBytes) return Outcome::TooLong;
      if (isLate) return Outcome::TimedOut;
      // One more look follows the deadline, in case it was this process that was stopped.
      isLate = Clock::now() - start >= timeout;
      // A child of the program may hold the pipe open after the program has died.
      if (!exchange(isLate ? 0ms : 20ms) && program_->hasEnded() && !exchange(0ms)) {
        return Outcome::Ended;
      }
      end = received_.find('\n', searched);
    }
  }
  line = std::string_view(received_).substr(taken_, end - taken_);
  taken_ = end + 1;
  return Outcome::Line;
}

bool ChildProcess::hasLine() {
  for (std::size_t searched = taken_; received_.find('\n', searched) == std::string::npos;) {
    searched = received_.size();
    readAnswers();
    if (received_.size() == searched) return false;
    // readLine() is the one to report a line that is too long.
    if (searched > limits::lineBytes) return true;
  }
  return true;
}

void ChildProcess::awaitEnd() {
  const Clock::time_point deadline = Clock::now() + 500ms;
  while (!program_->hasEnded() && Clock::now() < deadline) {
    received_.clear();
    taken_ = 0;
    if (output_.isOpen()) {
      exchange(5ms);
    } else if (!readErrors()) {
      std::this_thread::sleep_for(100us);
    }
  }
}

void ChildProcess::dismiss() {
  input_ = Pipe();
  socket_.reset();
  awaitEnd();
}

ProcessEnd ChildProcess::howItEnded() {
  awaitEnd();
  if (program_->hasEnded()) return program_->howItEnded();
  return {ProcessEnd::Kind::StillRunning,
          usesSocket_ ? "closed its connection" : "closed its standard output"};
}

}  // namespace replay::os
