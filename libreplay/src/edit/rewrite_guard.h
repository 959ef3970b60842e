#pragma once

// A replay's records are *authored* or *derived*. People and their tools make the authored ones:
// the set-up, the commands and the notes. The game gives the derived ones, and can give them again.
// Whatever rewrites a replay asks here whether it has kept the notes.

#include <map>
#include <set>

#include "replay/stream.h"

namespace replay {

/// What a bless could not bring back.
struct AuthoredRecords {
  /// What a note is, such as `the marker "boss"`, and a checksum of its content.
  using Note = std::pair<std::string, std::uint64_t>;

  /// Reads the rest of the replay. Throws Error if it is damaged.
  static AuthoredRecords of(RecordReader& reader);

  // Checksums, which are equal for two replays that a bless would make equal.
  std::uint64_t setup = 0;     ///< The game's name, content and commands, its seed and its start.
  std::uint64_t commands = 0;  ///< With the ticks' number and lengths.
  std::uint64_t placedNotes = 0;  ///< With their ticks, and with the sorts of state that it stores.

  /// How often it has each: metadata, attachments, people's markers and private blocks.
  std::map<Note, std::int64_t> notes;
  /// How many hashes it has in each channel that is not marked as the game's.
  std::map<std::string, std::int64_t, std::less<>> channels;
  std::set<std::string, std::less<>> gameChannels;
  bool hasDefaultHashes = false;
};

class RewriteGuard {
 public:
  RewriteGuard();
  ~RewriteGuard();

  // Each of these two returns a reader of the same replay, which tells the guard what passes
  // through it. That borrows its argument, and lasts as long as the guard.

  /// Call it for each replay that goes into the result.
  RecordReader& protect(RecordReader& original);
  /// The notes are looked for in the first result. If a later step removes some on purpose, its
  /// result can be given too, and only the channels are looked for in that.
  RecordReader& check(RecordReader& result);

  /// Reads what is left of them all, and names what was lost. A note may have moved to another
  /// tick.
  [[nodiscard]] std::vector<std::string> lost();
  /// The same, but throws Error (Unsupported) if anything was.
  void requireNoLoss();
  /// Whether an original has hashes that a game could be checked by.
  [[nodiscard]] bool protectsHashes() const;

 private:
  friend AuthoredRecords;
  class Collector;

  std::vector<std::unique_ptr<Collector>> originals_;
  std::vector<std::unique_ptr<Collector>> results_;
};

/// The first few of `lost`, for a message.
std::string listOfLost(std::span<const std::string> lost);

}  // namespace replay
