#include "check/bless.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/synctest.h"
#include "core/text.h"

namespace replay {
namespace {

Finding objectionTo(const Changes& changes, const BlessOptions& options) {
  // With no hashes, nothing says that the commands were ever played.
  if (!changes.hadHashes) return {};
  if (!options.acceptDivergence && changes.hashes + changes.nowAccepted + changes.nowRejected > 0) {
    return {Verdict::Diverged,
            "the result does not reproduce the recording; check the mapping or, if the game has "
            "changed too, pass --bless",
            changes.firstTick};
  }
  if (!changes.firstNowRejected || options.acceptRejections) return {};
  return {
      Verdict::Diverged,
      fmt::format("it now rejects {} that it accepted, so the replay may no longer test what it "
                  "did; if that is intended, pass --accept-rejections",
                  counted(changes.nowRejected, "command")),
      changes.firstNowRejected->tick};
}

Finding nondeterminismOf(const Subject& subject, const Reference& run,
                         const BlessOptions& options) {
  Finding finding = syncTest(subject, run,
                             {.checks = {SyncCheck::Twice, SyncCheck::Fresh},
                              .outwaitsClock = options.outwaitsClock})
                        .finding;
  if (finding.verdict == Verdict::Diverged) {
    finding.cause =
        "the model differs from itself, so new hashes would not hold; see `replay synctest`";
  }
  return finding;
}

}  // namespace

Blessing bless(const Subject& subject, const BlessOptions& options) {
  const ModelFactory model = subject.modelFor(*subject.open());
  Renewal renewal = renew(subject, model);
  Blessing result{.changes = std::move(renewal.changes),
                  .refusal = std::move(renewal.failure),
                  .complete = renewal.ending.complete};
  if (result.refusal.isOk() && result.changes.any()) {
    result.refusal = nondeterminismOf(subject, {subject, model, std::move(renewal.trace)}, options);
  }
  if (result.refusal.isOk()) result.refusal = objectionTo(result.changes, options);
  if (!result.refusal.isOk() || !(result.changes.any() || options.alwaysWrite)) return result;
  if (options.inPlace && !result.complete) {
    throw Error(ErrorCode::BadInput, renewal.replay->name() +
                                         ": it is cut off, which rewriting it would hide; write a "
                                         "copy with -o, or run `replay recover` first");
  }
  result.droppedBlocks =
      std::ranges::count(renewal.ending.unknownBlocks, false, &UnknownBlock::safeToCopy);
  if (!options.create) return result;
  copy(*renewal.replay, *options.create(renewal.replay->header(), result.changes.ticks));
  result.written = true;
  return result;
}

}  // namespace replay
