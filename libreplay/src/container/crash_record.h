#pragma once

// How a replay stores its crashes: as JSON, in attachments of its ending. A journal has no ending
// yet, and puts them in Crashes blocks.

#include "container/block.h"
#include "replay/crash.h"

namespace replay {

class Json;
class Members;

/// It is of no group, so it is read wherever an unknown block may stand.
constexpr BlockType crashesBlock{255};
/// A longer record is ignored.
constexpr std::size_t longestCrashRecord = std::size_t{64} << 10;

std::string_view nameOf(Crash::Kind kind);
void readFromJson(const Json& json, Crash::Kind& kind);
void listMembers(Members& members, Crash& crash);
std::string toJson(const Crash& crash);

/// The failure that a check would give for it, so that both are grouped in the same way.
Failure asFailure(const Crash& crash);

/// The two crashes that a replay may have.
struct Crashes {
  static Crashes of(const Ending& ending) { return {survivedCrashOf(ending), crashOf(ending)}; }
  /// They take the place of those that `ending` has.
  void storeIn(Ending& ending) const;
  /// The body of a Crashes block.
  [[nodiscard]] std::string encode() const;
  explicit operator bool() const { return survived || fatal; }

  std::optional<Crash> survived;
  std::optional<Crash> fatal;
};

/// For a replay that changes from `changed` on: removes the crash that ended it, and a survived one
/// unless that came earlier.
void dropCrashesFrom(Tick changed, Ending& ending);

/// Keeps the last Crashes block of a journal, in whatever order its blocks are read.
class LastCrashesBlock {
 public:
  void add(const Frame& frame, Bytes body);
  /// Does nothing if there was no such block.
  void storeIn(Ending& ending) const;

 private:
  std::uint32_t sequence_ = 0;
  std::optional<std::string> body_;
};

}  // namespace replay
