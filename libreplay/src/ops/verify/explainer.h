#pragma once

// Adds the exact fields and the leads to a verification's divergences. They come from the batch's
// other build or, if it has none, from the suite's baseline. No verdict changes.

#include "ops/batch/batch.h"
#include "ops/verify/report.h"

namespace replay {

/// It passes reports on in the order in which they are added. One that it can explain waits for
/// finish(), and so do all after it. Until then the baseline is not even looked for.
class Explainer {
 public:
  /// A trace takes far longer than a verification, and one bug can fail a thousand replays.
  static constexpr std::size_t mostTraced = 16;

  /// Borrows `batch`.
  Explainer(const Batch& batch, std::function<void(VerifyReport&)> onReport)
      : batch_(batch), onReport_(std::move(onReport)) {}

  /// `position` is the replay's in the batch.
  void add(std::size_t position, VerifyReport report);
  /// Explains the reports that wait, in parallel. Whatever goes wrong with that becomes a note.
  /// Once the batch's models are told to stop, the rest are passed on as they are.
  void finish();
  /// Passes on the reports that wait, with no more work.
  void release();

  /// Is given each report that has to wait, at once. Its verdict is final. May be empty.
  std::function<void(const VerifyReport&)> onWait;
  /// Is told how many replays have been compared with the baseline, or traced. May be empty.
  std::function<void(std::size_t done, std::size_t total, std::string_view what)> onProgress;

 private:
  struct Case {
    std::size_t position = 0;
    VerifyReport report;
  };

  [[nodiscard]] bool canExplain(const VerifyReport& report) const;
  [[nodiscard]] bool shouldStop() const;
  [[nodiscard]] Workers quietWorkers() const;
  /// Returns those that the baseline reproduces.
  std::vector<Case*> compareWithBaseline(const Job& job, const std::vector<Case*>& cases);
  void trace(Job job, const std::vector<Case*>& cases);

  const Batch& batch_;
  std::function<void(VerifyReport&)> onReport_;
  std::vector<Case> waiting_;
};

}  // namespace replay
