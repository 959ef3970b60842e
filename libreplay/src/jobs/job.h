#pragma once

// What is sent to a worker process and back. It is all plain data: formats/jobs.capnp has a struct
// for each of these, with the same members in the same order.

#include "hosts/model_finder.h"
#include "migrate/migrate.h"
#include "replay/writer.h"
#include "search/random_game.h"
#include "search/trial.h"
#include "verify/segments.h"
#include "verify/synctest.h"

namespace replay {

/// What a worker does with each item of a job.
enum class Task {
  // An item is an input.
  Verify,
  SyncTest,
  Bless,
  Migrate,
  Convert,
  VerifySegment,  ///< An item is a segment of the only input.
  Try,            ///< An item is a candidate from the only input's commands.
  Explore,        ///< An item is a random game, and the inputs are its corpus.
};

struct JobInput {
  std::string name;  ///< The file's path, or what messages call a pipe.
  /// For an input that can be read only once: the path of an os::SharedFile with a copy of it.
  std::string copy;
  Message problem;  ///< If set, opening it fails with this message.
  std::vector<Expectation> expectations;
  std::vector<Verdict> excused;  ///< Verify looks past these failures, for one of another sort.
  std::optional<std::uint64_t> earlierRun;  ///< See SyncOptions.
};

/// Where replays are written.
struct JobOutput {
  /// For Convert, one for each input; an empty one skips it.
  std::vector<std::string> paths;
  /// An os::SharedFile that gets the result as a .rply. Without it, Bless and Migrate work in
  /// place.
  std::string sharedFile;
  std::string format;
  Compression compression = Compression::Fast;
  bool overwrite = false;
  bool createsFolders = false;
  bool isDryRun = false;
};

struct Job {
  Task task = Task::Verify;
  std::vector<JobInput> inputs;
  std::string inputFormat;              ///< See ReadOptions.
  std::optional<Schema> commandSchema;  ///< See ReadOptions.
  ModelChoice model;
  std::string otherBuild;  ///< The name of a model to compare with. May be empty.
  PlaybackOptions playback;
  JobOutput output;
  bool reusesProcess = false;  ///< One process of the game may play many replays.

  // Each of these is for one task.
  bool everyKeyframe = false;
  std::vector<Segment> segments;
  SyncOptions sync;
  BlessOptions bless;
  MigrateOptions migrate;
  std::string testCommand;  ///< Judges candidates in place of the model. See TestCommand.
  GamePlan plan;
  bool wantsSchema = false;  ///< Verify also reports the model's command schema.

  /// Whether each item needs a process of the game that has played no other. A search does not,
  /// since it confirms what it finds on a new one.
  [[nodiscard]] bool isolatesItems() const {
    return !reusesProcess && task != Task::Convert && task != Task::Try && task != Task::Explore;
  }
};

struct JobItem {
  std::size_t index = 0;
  Candidate candidate;
  TrialMode mode = TrialMode::FromStart;
  /// For Explore: plays the game up to this tick, and writes its commands to the shared file.
  std::optional<Tick> saveUpTo;
};

struct JobError {
  Problem problem;
  std::optional<Tick> tick;  ///< The last that the model had begun.

  [[nodiscard]] Error asError() const { return Error(problem); }
};

struct JobResult {
  /// What the task threw; Crashed if its process died, and Timeout if it was killed for hanging.
  /// The other members then hold what the task had reported until then.
  std::optional<JobError> error;
  std::vector<Message> notes;  ///< From reading and writing files.

  CheckResult check;
  std::optional<SyncReport> sync;
  std::optional<Migration> migration;  ///< Bless fills in only its `blessing`.
  std::vector<std::uint16_t> droppedBlockTypes;
  std::uint64_t commands = 0;  ///< Of a random game.
  std::uint64_t rejectedCommands = 0;
  std::optional<Schema> commandSchema;  ///< See Job::wantsSchema.
  std::optional<Outcomes> outcomes;     ///< Of a verification that played the replay.
  double seconds = 0;
  double startSeconds = 0;  ///< The part of that in which processes of the game came up.

  /// The crash or hang in `error`, or else `check`. Throws any other error.
  [[nodiscard]] CheckResult outcome() const;
};

/// Opens the job's input of that index. `note` is told what the reader skips. Throws Error.
std::unique_ptr<RecordReader> openInput(const Job& job, std::size_t index,
                                        const ModelFinder& models,
                                        const std::function<void(const std::string&)>& note = {});

}  // namespace replay
