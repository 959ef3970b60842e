#pragma once

#include <chrono>

#include "os/file.h"
#include "os/spawn.h"

namespace replay::os {

struct SpawnOptions {
  /// The child's standard streams. Where one is null, it gets ours.
  const Descriptor* input = nullptr;
  const Descriptor* output = nullptr;
  const Descriptor* errors = nullptr;
  /// The child gets these under the numbers that they have here.
  std::vector<const Descriptor*> inherited;
  /// A worker looks after its own children, and ends with its parent: see becomeWorker(). Any other
  /// program is killed with all that it has started, however this process ends.
  bool isWorker = false;
};

/// How a program stopped answering.
struct ProcessEnd {
  enum class Kind { Exited, Killed, StillRunning };

  Kind kind = Kind::Exited;
  /// Such as "exited with status 3", or "was killed by signal 11, SIGSEGV (Segmentation fault)".
  std::string description;
};

/// A running program, which is killed when this object ends. Ctrl-C does not reach it.
class Process {
 public:
  /// Throws Error (Io).
  Process(const Launch& launch, const SpawnOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool hasEnded();
  /// Kills it and waits for that. A process that is already ending keeps its own status.
  void stop();

  // These two are for a process that has ended.

  /// For a process that crashed, it is what the system's shell would give.
  [[nodiscard]] std::int64_t exitStatus() const;
  [[nodiscard]] ProcessEnd howItEnded() const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

/// Runs a program with no input, and drops what it prints. Returns its exit status, or nothing if
/// it was killed after `timeout`. A zero `timeout` is none.
std::optional<std::int64_t> runQuietly(const Launch& launch, std::chrono::milliseconds timeout);

struct Captured {
  std::int64_t status = 0;
  std::string output;
  std::string errors;
};
/// Runs a program with no input, to its end. Throws Error (Io).
Captured capture(const Launch& launch);

std::int64_t ownProcessId();

}  // namespace replay::os
