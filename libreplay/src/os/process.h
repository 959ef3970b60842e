#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "os/pipe.h"

namespace replay::os {

/// As the first of Launch::words, it stands for this very program, even after its file was
/// replaced.
constexpr const char* ownProgram = "/proc/self/exe";

/// Give one of `words`, `role` and `shellCommand`.
struct Launch {
  std::vector<std::string> words;  ///< The program's path and its arguments.
  /// Runs this program again, with the command line and the folder that it was given, so that a
  /// main() which reads its own arguments takes the same path. The new process learns its role from
  /// takeRole().
  std::string role;
  /// Run by /bin/sh or, on Windows, by cmd.exe.
  std::optional<std::string> shellCommand;
  /// Names and values. They are added to this process's environment, or replace what it has.
  std::vector<std::pair<std::string, std::string>> environment;
};

constexpr const char* roleVariable = "REPLAY_INTERNAL_ROLE";
/// The role that this process was started in, if any. Its own children do not inherit it.
std::optional<std::string> takeRole();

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
  /// If it ends by itself, the servers that it has started live on, such as a compiler's that other
  /// builds share. This matters on Windows; elsewhere they leave its process group.
  bool leavesServers = false;
};

/// How a program stopped answering.
struct ProcessEnd {
  enum class Kind { Exited, Killed, StillRunning };

  Kind kind = Kind::Exited;
  /// Such as "exited with status 3", or "was killed by signal 11, SIGSEGV (Segmentation fault)".
  std::string description;
  /// It has exited as a new process does that cannot run its program.
  bool couldNotRun = false;
};

/// What to do if this program cannot be run again.
constexpr const char* ownProgramAdvice =
    "if it runs under an emulator such as QEMU, register that with the kernel, as "
    "Debian's qemu-user-binfmt does";

/// A running program, which is killed when this object ends. Ctrl-C does not reach it.
class Process {
 public:
  /// Throws Error (Io).
  Process(const Launch& launch, const SpawnOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool hasEnded();
  /// See os::askForStack(). It reaches all that a program has started, but is not for a worker.
  void askForStack();
  /// The bytes that it and all that it has started hold, apart from mapped files. On Windows it is
  /// their peak.
  [[nodiscard]] std::uint64_t memoryInUse() const;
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
/// Runs a program with no input, to its end. Throws Error (Io). `whileWaiting` is called many times
/// a second, and ends the program if it throws.
Captured capture(const Launch& launch, const std::function<void()>& whileWaiting = {});

std::int64_t ownProcessId();

/// Runs `work` in a copy of this process, without waiting for it. The copy has none of our files,
/// and is ended after ten seconds. `fork` is fork(), or a runtime's own wrapper of it.
///
/// Returns a pipe that brings the result of `work`. It brings nothing if there could be no copy, as
/// on Windows, or if the copy died.
Pipe startInForkedCopy(const std::function<int()>& fork, const std::function<std::string()>& work);

/// Whether this system has traceFiles() at all. It may still forbid it.
#ifdef __linux__
constexpr bool hasFileTrace = true;
#else
constexpr bool hasFileTrace = false;
#endif

/// Runs a shell command on this process's standard input and output, and drops its errors.
/// `onFile` gets the real path of each regular file that the command or its descendants run, or
/// open only to read. Where tracing is not possible, nothing runs and `onFile` is never called.
/// This process must have no other children.
void traceFiles(const std::string& command, const std::function<void(const std::string&)>& onFile);

}  // namespace replay::os
