#pragma once

#include "hosts/game_process.h"
#include "jobs/heartbeat.h"
#include "jobs/job.h"

namespace replay {

/// Does the items of one job, inside a worker. Each task opens its input, finds its model, and
/// calls the plain function that does the work. It borrows `job` and `heartbeat`.
class TaskRunner {
 public:
  /// `onProgress` is given what is known of an item before a step that may end the process.
  TaskRunner(const Job& job, std::vector<ModelFactory> builtInModels, Heartbeat& heartbeat,
             std::function<void(const JobResult&)> onProgress);

  /// If the job's model is a plug-in, loads it. That runs the game's code, and so may end the
  /// process.
  void loadPlugin();
  JobResult run(const JobItem& item);

 private:
  void doTask(const JobItem& item);
  void endGames();
  std::unique_ptr<RecordReader> open(std::size_t index);
  Build buildOf(const ModelFactory& model, bool isOtherBuild = false);
  Build otherBuild();
  Model* otherInstance();

  CheckResult verifyWatched(RecordReader& reader, const Build& build,
                            const std::function<std::unique_ptr<RecordReader>()>& reopen,
                            std::span<const Expectation> expectations = {},
                            const std::function<void(CheckResult&, Model&)>& ifOk = {});
  void verifyInput(std::size_t index);
  void lookPastExcuses(std::size_t index);
  void verifySegment(std::size_t index);
  void syncTestInput(std::size_t index);
  void rewriteInput(std::size_t index);
  CheckResult differenceFromOtherBuild(RecordReader& reader, const Build& build);
  void convertInput(std::size_t index);
  void tryCandidate(const JobItem& item);
  void playGame(const JobItem& item);

  const Job& job_;
  ModelFinder models_;
  Heartbeat& heartbeat_;
  std::function<void(const JobResult&)> onProgress_;
  std::function<void(const Message&)> note_;
  JobResult result_;

  // These are kept from one item to the next.
  /// The process of an exec: game, and that of the other build.
  std::array<std::shared_ptr<ProcessKeeper>, 2> keepers_{std::make_shared<ProcessKeeper>(),
                                                         std::make_shared<ProcessKeeper>()};
  bool hasPlayed_ = false;
  std::unique_ptr<RecordReader> onlyInput_;
  std::optional<Script> script_;
  ModelFactory tested_;
  std::unique_ptr<Model> hostedInstance_;
  std::optional<Trial> trial_;
};

}  // namespace replay
