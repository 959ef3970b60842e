#pragma once

// Compares two replays by content, whatever their formats.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/playback.h"

namespace replay {

/// One field in which two values differ. `a` and `b` are JSON, and null on a side that lacks it.
struct FieldDifference {
  std::string path;  ///< Such as `workers[id=17].x`, or `bytes[0x01a2]` with no schema.
  std::string a;
  std::string b;
  /// For floats, where it was measured: the distance in units in the last place.
  std::optional<std::uint64_t> ulps;
  /// The member `label` of the nearest object around the field that has one, as JSON. Or empty.
  std::string label;
  /// "a" or "b" if that side has the field, and its value is null. Otherwise empty.
  std::string nullSide;

  /// The path, and then the label in brackets if there is one.
  [[nodiscard]] std::string labelledPath() const {
    return label.empty() ? path : path + " (" + label + ")";
  }

  friend bool operator==(const FieldDifference&, const FieldDifference&) = default;
};

struct FieldDifferences {
  static constexpr std::size_t mostListed = 1000;

  std::vector<FieldDifference> listed;
  std::size_t total = 0;  ///< Also counts those that are not listed.

  void add(std::string_view path, std::string_view a, std::string_view b) {
    if (++total > mostListed) return;
    listed.push_back({std::string(path), std::string(a), std::string(b), std::nullopt});
  }
  [[nodiscard]] bool empty() const { return total == 0; }
};

/// A command with its payload as JSON, so that it can be printed without its schema.
struct ShownCommand {
  Tick tick;
  std::string source;
  std::string json;
  std::optional<std::string> rejection;  ///< The reason, if the game rejected it.
};

/// A command that only one replay has, or two of one source and kind whose fields differ. Or a
/// shift: commands that both have, but at other ticks. `a` and `b` are then the first of those.
struct CommandDifference {
  std::optional<ShownCommand> a;
  std::optional<ShownCommand> b;
  FieldDifferences fields;

  std::int64_t shift = 0;  ///< How many ticks later `b` has them. Zero if this is no shift.
  std::size_t shiftedCommands = 0;
  Tick lastShiftedTick;  ///< In the first replay.
  std::vector<std::string> shiftedSources;
};

struct CommandDifferences {
  static constexpr std::size_t mostListed = 1000;

  std::vector<CommandDifference> listed;
  std::size_t total = 0;  ///< Also counts those that are not listed.
};

/// Why two replays go different ways.
enum class SplitCause {
  None,        ///< They do not, on the ticks that both have.
  Setup,       ///< Another model, content, seed, config or start state.
  Inputs,      ///< Other commands or tick lengths, no later than the first difference in state.
  Simulation,  ///< The same inputs gave another result.
};

/// Only the ticks that both replays have are compared. Hashes, keyframes and history are compared
/// where both replays have them at the same tick, since how often they are stored is a matter of
/// encoding.
struct ReplayDiff {
  FieldDifferences header;  ///< Includes `ticks`, `sources` and the attachments at the end.
  CommandDifferences commands;
  FieldDifferences notes;  ///< Rejections, markers, tick lengths and attachments.

  std::optional<Tick> firstCommandTick;
  std::optional<Tick> firstStateTick;
  std::string firstStateChannel;  ///< Of the hash that differs there; empty for the default one.
  std::optional<Tick> lastAgreeingTick;
  std::int64_t hashesCompared = 0;  ///< Up to firstStateTick.
  SplitCause cause = SplitCause::None;

  FieldDifferences fields;  ///< Of the state, at fieldsTick.
  std::optional<Tick> fieldsTick;
  /// Hash channels that could not be compared, because only one replay has them.
  std::vector<std::string> uncheckedChannels;
  std::vector<std::string>
      channels;  ///< The game's own hash channels that differ at firstStateTick.

  [[nodiscard]] bool equal() const {
    return header.empty() && commands.total == 0 && notes.empty() && !firstStateTick;
  }
};

/// Reads both replays to their ends, once and in bounded memory. The fields are those of
/// firstStateTick if both have history, and otherwise of the first keyframe that both have from
/// there on. Throws Error if either is damaged. A replay that is cut off is compared as far as it
/// goes: see its ending().
ReplayDiff diff(RecordReader& a, RecordReader& b);

/// Replaces the fields of `result` with those at firstStateTick itself. That costs a seek in each
/// replay, so both must be able to seek. Throws Error, and leaves `result` as it was, if the model
/// does not reproduce both replays or cannot show its state.
void findExactFields(ReplayDiff& result, RecordReader& a, RecordReader& b, Model& model,
                     const PlaybackOptions& options = {});

}  // namespace replay
