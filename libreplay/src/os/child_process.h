#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "os/own_process.h"
#include "os/pipe.h"
#include "os/process.h"
#include "os/socket.h"

namespace replay::os {

/// A program that is sent text and answers in lines. It is killed, with all that it has started,
/// when this object or this process ends, however that happens.
class ChildProcess {
 public:
  using Clock = std::chrono::steady_clock;

  /// Throws Error (Io).
  explicit ChildProcess(const Launch& launch);

  /// Never waits: what does not fit into the pipe is written during readLine().
  void send(std::string_view text);

  /// From now on, send() and readLine() use `socket`. What was not yet sent is dropped, and the
  /// program's standard output goes to onLog.
  void talkOver(Socket socket);

  enum class Outcome { Line, Ended, TimedOut, TooLong };
  /// `line` has no line feed, and lasts until the next call.
  Outcome readLine(std::string_view& line, std::chrono::milliseconds timeout);
  [[nodiscard]] bool hasUnreadOutput() const { return taken_ < received_.size(); }
  /// Whether readLine() has a line to give without waiting.
  bool hasLine();
  /// Whether the program has read all that it was sent. True where that cannot be told.
  [[nodiscard]] bool hasReadAll() const {
    return sent_ == pending_.size() && (usesSocket_ || !input_.holdsUnreadBytes());
  }

  /// Closes its input and the socket, and gives it a moment to end by itself.
  void dismiss();
  /// Call this after readLine() has given Ended.
  ProcessEnd howItEnded();
  /// See os::askForStack().
  void askForStack() { program_->askForStack(); }
  /// Hands onLog what has arrived for it. Returns whether there was anything.
  bool readErrors();
  /// This is given each piece of the program's standard error, and of a standard output that
  /// carries no answers.
  std::function<void(std::string_view text, bool isOutput)> onLog;

 private:
  /// False if nothing happened for a moment.
  bool exchange(std::chrono::milliseconds longest);
  void writePending();
  void readAnswers();
  bool readLog(Pipe& pipe);
  void awaitEnd();
  [[nodiscard]] bool canAnswer() const {
    return usesSocket_ ? socket_.has_value() : output_.isOpen();
  }

  Pipe input_;
  Pipe output_;
  Pipe errors_;
  bool usesSocket_ = false;
  std::optional<Socket> socket_;  // Empty again once the program has closed it.
  std::optional<Process> program_;

  std::string pending_;
  std::size_t sent_ = 0;
  std::string received_;
  std::size_t taken_ = 0;
};

/// Used inside a child process: it reserves standard input and output for the protocol. Whatever
/// else the process prints then goes to standard error, and whatever else reads gets no input.
struct ClaimedStreams {
  ClaimedStreams() { divertStandardStreams(); }

  std::unique_ptr<Input> input = standardInput();
  std::unique_ptr<Output> output = standardOutput();
};

}  // namespace replay::os
