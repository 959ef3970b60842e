#pragma once

#include "trace/step_log.h"

namespace replay {

/// One call of native code, and the log of what it did.
class TracedRun {
 public:
  /// `fields` must outlive it. Throws Error (Unsupported), with a sentence for people, where native
  /// code cannot be traced.
  static std::unique_ptr<TracedRun> prepare(std::span<const FieldPlace> fields,
                                            std::optional<TraceRequest::Window> window);
  virtual ~TracedRun() = default;

  /// Call it once. `call` runs to its end in this thread, even if tracing has to stop. It must not
  /// throw. It is taken for Replay's own code, until it has the mark CallsGame.
  virtual void run(const std::function<void()>& call) = 0;
  [[nodiscard]] virtual const StepLog& log() const = 0;
  [[nodiscard]] virtual const ProcessMap& process() const = 0;
};

}  // namespace replay
