#pragma once

// What all the workers of a pool are told: which replays there are, and which game plays them.

#include "hosts/model_finder.h"
#include "os/file.h"
#include "verify/expectations.h"

namespace replay {

/// Is told what a person should know, though it is no error.
using OnNote = std::function<void(const Message&)>;

struct JobInput {
  std::string name;  ///< The file's path, or what messages call a pipe.
  /// For an input that can be read only once: the path of an os::SharedFile with a copy of it.
  std::string copy;
  Message problem;  ///< If set, opening it fails with this message.
  std::vector<Expectation> expectations;
  std::vector<Verdict> excused;  ///< The failures that its quarantine excuses.
};

struct Job {
  std::vector<JobInput> inputs;
  std::string inputFormat;              ///< See ReadOptions.
  std::optional<Schema> commandSchema;  ///< See ReadOptions.
  ModelChoice model;
  std::string otherBuild;  ///< The name of a model to compare with. May be empty.
  PlaybackOptions playback;
  bool reusesProcess = false;  ///< One process of the game may play many replays.
  std::uint32_t maxExpansion = defaultMaxExpansion;  ///< See ReadOptions.
};

/// What a task threw. Its code is Crashed if the worker died, and Timeout if it was killed.
struct JobError {
  Problem problem;
  std::optional<Tick> tick;  ///< The last that the model had begun.

  [[nodiscard]] Error asError() const { return Error(problem); }
  /// Gives a crash or a hang as a verdict, and throws any other error.
  [[nodiscard]] CheckResult asFailure() const;
};

template <typename Value>
struct JobResult {
  Value value{};  ///< After an error, this is what the task had reported until then.
  std::optional<JobError> error;
  double seconds = 0;
};

inline double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Opens the job's input of that index. `note` is told what the reader skips. Throws Error.
std::unique_ptr<RecordReader> openInput(const Job& job, std::size_t index,
                                        const ModelFinder& models, const OnNote& note = {});

/// Copies the rest of `reader` to the os::SharedFile at `path`, and describes that as an input.
JobInput shareReplay(RecordReader& reader, const std::string& path);

}  // namespace replay
