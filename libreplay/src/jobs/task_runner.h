#pragma once

#include "jobs/heartbeat.h"
#include "jobs/job.h"
#include "jobs/process_reuse.h"

namespace replay {

/// Does the items of one job, inside a worker. Each task opens its input, finds its model, and
/// calls the plain function that does the work. It borrows `job` and `heartbeat`.
class TaskRunner {
 public:
  /// `onProgress` is given what is known of an item before a step that may end the process.
  TaskRunner(const Job& job, std::vector<ModelFactory> builtInModels, Heartbeat& heartbeat,
             std::function<void(const JobResult&)> onProgress);

  JobResult run(const JobItem& item);

 private:
  JobResult confirmed(const JobItem& item);
  JobResult attempt(const JobItem& item, bool mayWrite);
  [[nodiscard]] std::string nameOf(std::size_t item) const;
  std::unique_ptr<RecordReader> open(std::size_t index);
  Build buildOf(const ModelFactory& model, ProcessReuse::Side side = ProcessReuse::Side::Tested);
  Build otherBuild();
  Model* otherInstance();

  CheckResult verifyWatched(RecordReader& reader, const Build& build,
                            const std::function<std::unique_ptr<RecordReader>()>& reopen,
                            std::span<const Expectation> expectations = {});
  void verifyInput(std::size_t index);
  void verifySegment(std::size_t index);
  void syncTestInput(std::size_t index);
  void rewriteInput(std::size_t index, bool mayWrite);
  CheckResult differenceFromOtherBuild(RecordReader& reader, const Build& build);
  void convertInput(std::size_t index);
  void tryCandidate(const JobItem& item);
  void playGame(const JobItem& item);

  const Job& job_;
  ModelFinder models_;
  Heartbeat& heartbeat_;
  std::function<void(const JobResult&)> onProgress_;
  std::function<void(const std::string&)> note_;
  JobResult result_;
  /// Once in each worker is enough to catch a game that reads a clock of whole seconds.
  bool hasWaitedForClock_ = false;
  bool waitsForClock_ = true;  // The same for every attempt at an item.

  // These are kept from one item to the next.
  ProcessReuse reuse_;
  std::unique_ptr<RecordReader> onlyInput_;
  std::optional<Script> script_;
  ModelFactory tested_;
  std::unique_ptr<Model> hostedInstance_;
  std::optional<Trial> trial_;
};

}  // namespace replay
