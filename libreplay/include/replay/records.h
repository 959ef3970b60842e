#pragma once

// What a replay holds, whatever its file format.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "replay/bytes.h"
#include "replay/schema.h"
#include "replay/tick.h"

namespace replay {

/// How much time and memory a replay may take for each of its bytes, counted as formats/rply.md
/// says. Past that a reader throws Error (Limit). A Writer or a Recorder stays within it.
inline constexpr std::uint32_t defaultMaxExpansion = 4096;

/// An index into the replay's list of sources. A source is a player, an AI or a script, and has a
/// unique name. The list is in the order in which they joined.
using SourceId = std::uint32_t;

struct Command {
  SourceId source = 0;
  Bytes payload;  ///< A value of the header's command schema.
};

struct Rejection {
  std::uint32_t command = 0;  ///< The command's index within its tick.
  std::string reason;

  friend bool operator==(const Rejection&, const Rejection&) = default;
};

/// A hash of the state. The default channel has an empty name, and is for the model's 64-bit hash.
struct Hash {
  std::string_view channel;
  Bytes value;
  /// If 0, the value is the game's own: in the default channel, its leading bytes, most significant
  /// first. Otherwise it is a mix of the hashes of this many ticks, up to this one.
  std::uint8_t span = 0;
  bool byModel = false;  ///< True for a named channel that the game gave.
};

struct Marker {
  std::string name;
  bool byModel = false;  ///< True if the model made it, false if a person did.

  friend bool operator==(const Marker&, const Marker&) = default;
};

/// Bytes that the library keeps but does not interpret, such as those that an export to a foreign
/// format needs. An attachment whose name ends in ".spelling" only records how the original file
/// was formatted, so diff ignores it.
struct Attachment {
  std::string name;
  Buffer data;

  friend bool operator==(const Attachment&, const Attachment&) = default;
};

struct Keyframe {
  Buffer save;                 ///< What the model resumes from.
  std::optional<Buffer> view;  ///< What is hashed and compared. Unset if that is the save.
  /// False for a view alone, from a game that cannot save or whose load is inexact. It explains a
  /// difference, but nothing can be resumed from it. `save` is then empty.
  bool canResume = true;

  [[nodiscard]] Bytes viewOrSave() const { return view ? *view : save; }
  friend bool operator==(const Keyframe&, const Keyframe&) = default;
};

/// Which game a replay is for, and how to read its data.
struct ModelInfo {
  std::string name;
  std::string version;
  std::string content;  ///< A fingerprint of external content, such as a ROM or mods.
  TickRate tickRate;
  Schema commandSchema;
  Schema stateSchema;  ///< Describes the view.

  friend bool operator==(const ModelInfo&, const ModelInfo&) = default;
};

struct Header {
  ModelInfo model;
  std::uint64_t seed = 0;
  std::string config;  ///< Only the settings that the user changed; usually a JSON object.
  std::map<std::string, std::string> metadata;
  Tick firstTick;
  /// The game time at which `firstTick` begins, in a clip whose ticks have lengths of their own.
  std::int64_t startMicroseconds = 0;
  /// The save that a clip or a resumed game starts from: the state before `firstTick`.
  std::optional<Buffer> startState;
  /// The replay was cut where no state was known, so it cannot be re-simulated.
  bool startUnknown = false;
  std::vector<std::string> sources;  ///< The names of the sources present from the start.
  std::vector<Attachment> attachments;

  friend bool operator==(const Header&, const Header&) = default;
};

/// Everything recorded about one tick. It borrows all that it points to.
struct TickRecord {
  Tick tick;
  std::span<const std::string> joined;  ///< New sources, which take the next ids.
  std::span<const Command> commands;
  std::span<const Rejection> rejections;      ///< In the order of their commands.
  std::optional<std::uint32_t> microseconds;  ///< The tick's length, if tick lengths vary.
  std::span<const Hash> hashes;
  std::span<const Marker> markers;
  std::span<const Attachment> attachments;
  const Keyframe* keyframe = nullptr;
  /// What changed in the view in this tick, if the replay has history. It is a patch to the view of
  /// the tick before, so a filter that drops ticks has to drop the history after them.
  std::optional<Bytes> history;
  /// In a game with rollback: the plays that were discarded between the last play of the tick
  /// before and that of this one, and whether this tick's commands are only predicted.
  /// formats/rply.md gives the bytes.
  std::optional<Bytes> rollbacks;
  /// The limit on work that the file's size allows. A reader sets it for code that expands the
  /// records further, by applying patches or printing values. It is no part of the replay.
  std::uint64_t workLimit = UINT64_MAX;
};

/// An optional block that a later version of the format defines.
struct UnknownBlock {
  std::uint16_t type = 0;
  bool safeToCopy = false;  ///< Writers keep these, and drop the others.
  Buffer body;

  friend bool operator==(const UnknownBlock&, const UnknownBlock&) = default;
};

/// The facts about a replay that are known only after its last tick has been read.
struct Ending {
  bool complete = true;  ///< False if the input was cut off. Writers ignore it and always finish.
  std::vector<Attachment> attachments;
  std::vector<UnknownBlock> unknownBlocks;

  friend bool operator==(const Ending&, const Ending&) = default;
};

}  // namespace replay
