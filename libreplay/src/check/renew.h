#pragma once

// A replay's commands, with outcomes from the model as it is now.

#include "check/reference.h"
#include "replay/reader.h"

namespace replay {

/// How the renewed outcomes differ from the recorded ones.
struct Changes {
  std::int64_t ticks = 0;
  bool hadHashes = false;
  bool header = false;  ///< The config, the state's schema or the game's identity.
  std::optional<Tick> firstTick;
  std::int64_t hashes = 0;
  std::int64_t keyframes = 0;
  std::int64_t markers = 0;  ///< Ticks whose markers by the model differ.
  std::int64_t nowRejected = 0;
  std::int64_t nowAccepted = 0;
  std::int64_t reworded = 0;  ///< Rejections with another reason.
  std::optional<ShownCommand> firstNowRejected;
  /// At the first keyframe that differs: `a` is the recording's.
  FieldDifferences fields;
  std::optional<Tick> fieldsTick;

  [[nodiscard]] bool any() const { return header || firstTick; }
};

auto partsOf(Is<Changes> auto& it) {
  return std::tie(it.ticks, it.hadHashes, it.header, it.firstTick, it.hashes, it.keyframes,
                  it.markers, it.nowRejected, it.nowAccepted, it.reworded, it.firstNowRejected,
                  it.fields, it.fieldsTick);
}

struct Renewal {
  /// The first broken invariant; or a crash or a hang, after which there is nothing else.
  Finding failure;
  Changes changes;
  Trace trace;
  std::unique_ptr<Reader> replay;  ///< In a scratch file.
  Ending ending;                   ///< The original's.
};

/// Renews hashes and keyframes where the replay has them, or as a new recording would if it has no
/// hashes; also rejections and the model's markers. From `bareFrom` on the model is not run, and
/// ticks are copied. The model runs in a process of its own. Throws Error.
Renewal renew(const Subject& subject, const ModelFactory& model, Tick bareFrom = never);

}  // namespace replay
