#pragma once

// Plans the job of an operation that plays many replays in workers.

#include <deque>

#include "core/error_from.h"
#include "jobs/worker_pool.h"
#include "ops/batch/selection.h"

namespace replay {

struct BatchRequest {
  /// Its inputs are left empty. The suite fills in what it leaves out about the model, and its
  /// other build may be a revision, git:REV.
  Job job;
  bool keepsTimeout = false;  ///< The model's timeout was chosen, so the suite's does not apply.
  std::vector<ModelFactory> builtInModels;
  Workers workers;
  std::function<bool()> shouldStop;  ///< See ModelFinder.
  /// If `path` is a recording under way, this copies it to its end and returns true. May be empty.
  std::function<bool(const std::string& path,
                     const std::function<std::unique_ptr<Output>()>& createCopy)>
      copyIfLive;
  /// Each replay is to be played on the build that recorded it. The job's model may then never be
  /// needed, so it is not looked for.
  bool isAsRecorded = false;
};

/// Is told what came of each replay, in their order. What `onResult` throws goes to `onError`.
template <typename Result>
struct BatchListener {
  std::function<void(const std::string& file, const Result& result)> onResult;
  std::function<void(const std::string& file, const Error& error)> onError;
};

struct Batch : ReplaySelection {
  /// Checks that the models exist, builds a revision, and copies the inputs that can be read only
  /// once. Throws Error.
  Batch(const BatchRequest& request, ReplaySelection selection);

  /// Opens one of the inputs in this process.
  [[nodiscard]] std::unique_ptr<RecordReader> open(std::size_t index) const {
    return openInput(job, index, models, workers.note);
  }

  [[nodiscard]] bool hasBaseline() const { return suite && !suite->file().baseline.empty(); }
  /// The name of the model that the suite's baseline stands for. Only this call looks at the
  /// baseline, and builds it if it is a revision. Throws Error.
  [[nodiscard]] std::string baselineModel() const;

  [[nodiscard]] bool isAsRecorded() const { return request_.isAsRecorded; }
  /// Whether the suite's [builds] has that version.
  [[nodiscard]] bool hasBuildOf(const std::string& version) const {
    return suite && suite->file().builds.contains(version);
  }
  /// The name of the model that plays a replay of that version: its build, which is built if it is
  /// a revision, or else the job's model. Throws Error if that cannot be used.
  [[nodiscard]] std::string modelFor(const std::string& version) const;
  /// Makes modelFor() the first replay's version the job's model. Throws Error.
  void useRecordedBuild();

  /// Tells `listener` what `work` returns or throws for the input at `index`.
  template <typename Result>
  void tell(const BatchListener<Result>& listener, std::size_t index, const auto& work) const {
    const std::string& file = files[index].path;
    if (const std::optional<Error> error = errorFrom([&] { listener.onResult(file, work()); }))
      listener.onError(file, error->in(job.inputs[index].name));
  }

  Job job;  ///< It has an input for each of the files.
  Workers workers;
  ModelFinder models;
  std::deque<os::SharedFile> copies;

 private:
  BatchRequest request_;
};

/// Calls `run` with the job's inputs in slices, and the position of each one's first, while it
/// returns true. A worker is sent all of its job's inputs again after each crash, so one job with
/// thousands of crashes would take quadratic time.
void inSlices(Job job, const std::function<bool(const Job& slice, std::size_t first)>& run);

}  // namespace replay
