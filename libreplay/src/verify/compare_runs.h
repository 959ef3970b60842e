#pragma once

// Compares two runs of one replay. The first run is stored as a replay, the reference, and the
// second is verified against that. Only one instance of a game exists at a time.

#include "verify/result.h"

namespace replay {

/// One build of a game.
struct Build {
  ModelFactory model;
  /// The same game, with each instance in a newly started process.
  ModelFactory inNewProcess;
};

/// What one run shows at one tick.
struct Snapshot {
  Tick tick;
  GameHash hash;
  std::vector<Rejection> rejections;
  std::optional<Buffer> view;
  Schema schema;
  std::vector<ChannelHash> channels;
  std::vector<std::string> markers;

  /// The model must not be ahead of the simulation.
  static Snapshot of(Simulation& simulation);
  /// Starts `model`, and plays it up to `tick`.
  static Snapshot at(Tick tick, RecordReader& reader, Model& model, const PlaybackOptions& options);
};

/// Diverged, with the cause and the fields, or Ok if `b` has all that `a` has.
CheckResult differenceOf(const Snapshot& a, const Snapshot& b);

/// Plays `reference` on a model from `tested`, `games` times in a row, and gives the first
/// difference with its fields at that very tick. `reference` can seek, and holds the outcomes that
/// `referenceBuild` gave; that build is played again for the fields. Broken invariants are ignored.
/// Only `tested` is put through the rollbacks of `options`.
/// The result is Unchecked if the game's hash never changes.
CheckResult compareRuns(RecordReader& reference, const Build& referenceBuild,
                        const ModelFactory& tested, const PlaybackOptions& options, int games = 1);

/// Plays the replay on both builds, and gives their first difference, crash or hang. Recorded
/// hashes are not used. Throws Error if the replay is damaged or `other` cannot play it.
CheckResult compareBuilds(RecordReader& reader, const ModelFactory& tested, const Build& other,
                          const PlaybackOptions& options);

/// Whether two builds may have equal states and only store them differently, as when one prints
/// JSON and the other describes its fields. The schema `packed` hashes how a state is stored.
bool mayDifferOnlyInLayout(const CheckResult& difference, const Header& header);
/// The same replay under the schema `json`, which hashes only a state's values.
std::unique_ptr<RecordReader> hashedAsJson(std::unique_ptr<RecordReader> reader);

}  // namespace replay
