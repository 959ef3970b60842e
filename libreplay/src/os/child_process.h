#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "os/file.h"
#include "os/spawn.h"

namespace replay::os {

/// A program that is sent text and answers in lines. It runs in a process group of its own, which
/// is killed when this object or this process ends, however that happens.
class ChildProcess {
 public:
  using Clock = std::chrono::steady_clock;

  /// Throws Error (Io).
  explicit ChildProcess(const Launch& launch);

  /// Never waits: what does not fit into the pipe is written during readLine().
  void send(std::string_view text);

  enum class Outcome { Line, Ended, TimedOut, Stopped, TooLong };
  /// `line` has no line feed, and lasts until the next call. A zero `timeout` is none.
  /// `shouldStop` is asked once the program has been silent for two seconds.
  Outcome readLine(std::string_view& line, std::chrono::milliseconds timeout,
                   const std::function<bool()>& shouldStop = {});
  [[nodiscard]] bool hasUnreadOutput() const { return taken_ < received_.size(); }

  /// Closes its input, and gives it a moment to end by itself.
  void dismiss();
  /// After Ended: such as "exited with status 3".
  std::string howItEnded();
  /// The last bytes of its standard error.
  const std::string& errorTail();

 private:
  /// Kills and reaps a process that has not been reaped.
  struct Process {
    Process() = default;
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();
    bool hasEnded();

    int id = 0;
    bool leadsGroup = false;
    bool reaped = false;
    int status = 0;
  };

  /// False if nothing happened for a moment.
  bool exchange(std::chrono::milliseconds longest);
  void writePending();
  bool readErrors();
  void awaitEnd();

  Descriptor lifeline_;
  Descriptor input_;
  // While we hold the reading end too, a write to a dead child cannot raise SIGPIPE.
  Descriptor childsInput_;
  Descriptor output_;
  Descriptor errors_;
  Process program_;
  Process guard_;

  std::string pending_;
  std::size_t sent_ = 0;
  std::string received_;
  std::size_t taken_ = 0;
  std::string errorTail_;
};

/// Used inside a child process: it reserves standard input and output for the protocol. Whatever
/// else the process prints then goes to standard error, and whatever else reads gets no input.
struct ClaimedStreams {
  ClaimedStreams();

  std::unique_ptr<Input> input = standardInput();
  std::unique_ptr<Output> output = standardOutput();
};

}  // namespace replay::os
