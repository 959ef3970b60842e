
#include "replay/edit.h"
#include "verify/rerun.h"

namespace replay {

std::unique_ptr<RecordReader> rehash(RecordReader& reader, Model& model,
                                     const RehashOptions& options) {
  return rehash(reader, model, options,
                options.history ? HistorySpans::everyTick() : HistorySpans());
}

std::unique_ptr<RecordReader> rehash(RecordReader& reader, Model& model,
                                     const RehashOptions& options, HistorySpans history) {
  // The last tick gets a keyframe, so it has to be known beforehand.
  const std::unique_ptr<RecordReader> commands = scratchCopyOf(reader);
  const Tick last = commands->header().firstTick + (commands->tickCount().value_or(0) - 1);
  RerunOptions how{options.playback, RerunOptions::Hashes::AsNewRecording, last,
                   std::move(history)};
  while (const TickRecord* record = options.keepsRecorded ? commands->next() : nullptr) {
    if (defaultHashOf(*record) != nullptr) how.renewsFrom = record->tick + 1;
  }
  Rerun rerun(rewound(*commands), model, how);
  std::unique_ptr<RecordReader> result = scratchCopyOf(rerun);
  const CheckResult& failure = rerun.crash.isOk() ? rerun.brokenInvariant : rerun.crash;
  if (failure.isOk()) return result;
  throw Error(failure.verdict == Verdict::Failed ? ErrorCode::Diverged : ErrorCode::Crashed,
              reader.name(),
              "with these commands the game " + headlineOf(failure) +
                  "; to keep such a replay, edit its text form");
}

}  // namespace replay
