#pragma once

// Reads and writes replays in every format: .rply, the text form, CSV and real games' files.
// Link replay::convert for these.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "replay/stream.h"
#include "replay/writer.h"

namespace replay {

struct ReadOptions {
  /// A format's name, such as "lmp" or "heretic". It is used only for a file whose first bytes do
  /// not tell. Without it, such a file is recognised by its name.
  std::string format;
  /// The type of the commands, for CSV and for text with no header.
  std::optional<Schema> commandSchema;
  /// Describes a model by its name, for a text header that gives only the name. May be empty.
  std::function<std::optional<ModelInfo>(std::string_view name)> builtInModel;
  /// Is told what the reader skips, such as a column of remarks. May be empty.
  std::function<void(const std::string& message)> note;
  /// The limit on time and memory for each byte of the file. Raise it only for one that you trust.
  std::uint32_t maxExpansion = defaultMaxExpansion;
};

struct WriteOptions {
  std::string format;  ///< Empty to go by the file's name.
  Compression compression = Compression::Fast;
  bool overwrite = false;
  /// How many ticks will follow, if that is known. It saves some formats a second pass.
  std::optional<std::int64_t> tickCount;
  /// Is told what an export leaves out because an edit made it stale. May be empty.
  std::function<void(const std::string& message)> note;
};

/// Reads only the header; the ticks are read as they are asked for. `-` is standard input. Throws
/// Error, naming the file, if it cannot be opened or is in no known format.
std::unique_ptr<RecordReader> openReplay(const std::string& path, const ReadOptions& options = {});

/// The file appears, whole, when the writer's finish() returns. `-` is standard output. This call
/// and the writer throw Error: Io if the file exists or cannot be written, and Unsupported for
/// what the format cannot hold.
std::unique_ptr<RecordWriter> createReplay(const std::string& path, const Header& header,
                                           const WriteOptions& options = {});

/// Copies a replay into another format, in one pass and bounded memory. Returns the input's ending,
/// which tells whether it was cut off. Throws as the two above do, and then leaves no output.
Ending convert(const std::string& input, const std::string& output, const ReadOptions& read = {},
               WriteOptions write = {});

struct AnonymizeOptions {
  /// Paths of places that hold free text, such as `config.host` or `commands.join.name`. A path
  /// covers all below it, and the longest path wins. Known names are replaced in kept text too.
  std::vector<std::string> keep;
  std::vector<std::string> blank;
  /// Plays the replay again, as rehash() in <replay/edit.h> does. May be empty. It is given the
  /// replay with its new names and commands. What it returns is then searched for free text, so
  /// that the states and markers which the game makes anew are searched too.
  std::function<std::unique_ptr<RecordReader>(RecordReader& renamed)> resimulate;
};

/// A place that still holds free text or opaque bytes, and so may identify someone.
struct FreeText {
  std::string path;
  std::vector<std::string> examples;  ///< The starts of its first few different texts.
  bool hasMore = false;               ///< It also holds texts that are not among the examples.
  bool hasBytes = false;              ///< It holds bytes that cannot be read as text.
};

struct AnonymizeReport {
  std::int64_t people = 0;  ///< Those who got an alias.
  std::int64_t droppedChat = 0;
  /// The first tick whose input to the game differs. It is the replay's first tick if the config,
  /// the first sources or the start state changed. Empty if the game is given just what it was.
  std::optional<Tick> firstChangedTick;
  /// Hashes, keyframes, history, rejections or the game's markers were dropped from that tick on.
  bool droppedOutcomes = false;
  std::vector<std::string> removed;  ///< What else was taken out, in words.
  /// The places that are neither kept nor blanked. The result is anonymous only if there are none.
  std::vector<FreeText> unsettled;
};

/// Replaces people's names, drops chat, and finds the free text that is left, as the result is
/// read. `reader` must be at its start. The result borrows it, and fills in `report`, which is
/// complete once the result has been read to its end. The replay of a game with no format of its
/// own is first read through, by way of a temporary file if it cannot seek.
///
/// This call or reading throws Error (BadInput) for a path that names no part of a replay, that is
/// both kept and blanked, or that finds nothing and looks mistyped.
std::unique_ptr<RecordReader> anonymize(RecordReader& reader, AnonymizeReport& report,
                                        const AnonymizeOptions& options = {});

}  // namespace replay
