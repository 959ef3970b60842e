#pragma once

// Writes a changed copy of a replay. It edits the commands, anonymises, and lets the game give new
// evidence for what has changed.

#include "core/members.h"
#include "edit/game_clock.h"
#include "hosts/model_finder.h"
#include "replay/convert.h"
#include "replay/edit.h"

namespace replay {

struct EditRequest {
  std::optional<EditOptions> commands;
  TickOrTime shiftFrom;  ///< It replaces the member of `commands`.
  std::optional<AnonymizeOptions> anonymize;
  std::string output;
  WriteOptions write;
  PlaybackOptions playback;
};

struct EditResult {
  std::int64_t ticks = 0;  ///< This and the next two count what was written.
  std::int64_t commands = 0;
  std::int64_t rejected = 0;
  EditReport edits;
  /// The ticks that lay between the replay's end and the start of one that was appended, which has
  /// moved by that many. Negative if the two overlap, and zero if that one starts a game.
  std::int64_t closedGap = 0;
  std::optional<AnonymizeReport> anonymity;
  bool wasPlayed = false;         ///< The game was given the changed commands.
  bool isRehashed = false;        ///< The copy has the game's new hashes.
  std::vector<std::string> lost;  ///< The authored records that the copy lacks.
  /// Hashes were dropped with no game to ask, and they may have been those that showed a
  /// difference.
  bool mayHideDifference = false;

  [[nodiscard]] std::optional<Tick> firstChangedTick() const;
  [[nodiscard]] std::int64_t droppedCommands() const {
    return edits.droppedCommands + (anonymity ? anonymity->droppedChat : 0);
  }
  /// Whether something was lost, or free text is left.
  [[nodiscard]] bool fallsShort() const {
    return !lost.empty() || mayHideDifference || (anonymity && !anonymity->unsettled.empty());
  }
};

/// Reads `replay`, and any that is appended, to its end. Throws Error as edit() and anonymize() do,
/// and Diverged if the game contradicts an input and the copy would not show that.
EditResult editReplay(RecordReader& replay, const EditRequest& request, const ModelFinder& models);

void listMembers(Members& members, const EditResult& result);

}  // namespace replay
