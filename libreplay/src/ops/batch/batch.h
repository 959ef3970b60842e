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

}  // namespace replay
