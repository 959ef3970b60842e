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

struct AnonymizeReport {
  std::int64_t people = 0;  ///< Those who got an alias.
  std::int64_t droppedChat = 0;
  /// The hashes and keyframes may have depended on names or chat. See rehash() in <replay/edit.h>.
  bool droppedOutcomes = false;
  std::vector<std::string> removed;  ///< What else was taken out, in words.
  std::vector<std::string> doubts;   ///< Where a name may still be. Check this before you publish.
};

/// Replaces people's names, and drops chat and what else identifies them, as the result is read.
/// `reader` must be at its start. The result borrows it, and fills in `report`. The replay of a
/// game with no format of its own is first read through, by way of a temporary file if it cannot
/// seek.
std::unique_ptr<RecordReader> anonymize(RecordReader& reader, AnonymizeReport& report);

}  // namespace replay
