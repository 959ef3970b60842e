#pragma once

// The interface that each file format implements. formats.cpp lists the formats.

#include <functional>
#include <memory>
#include <vector>

#include "core/buffered_input.h"
#include "replay/stream.h"
#include "replay/writer.h"

namespace replay {

struct ReadOptions {
  /// The name of a format or of one of its variants. It overrides the file's name, but a signature
  /// in the file overrides it.
  std::string format;
  /// The schema to use for text that declares none.
  std::optional<Schema> commandSchema;
  /// Describes a model that is built into the program, for a text form that only names it.
  std::function<std::optional<ModelInfo>(std::string_view name)> builtInModel;
  /// Called with a message for whatever the reader skips, such as a column of remarks. May be
  /// empty.
  std::function<void(const std::string& message)> note;
};

struct WriteOptions {
  /// The name of a format. If empty, the file's name decides.
  std::string format;
  Compression compression = Compression::Fast;
  bool overwrite = false;
  /// How many ticks will follow, if that is known; it may save a format a second pass.
  std::optional<std::int64_t> tickCount;
  /// Called with a message for whatever is left out because an edit made it stale. May be empty.
  std::function<void(const std::string& message)> note;
};

struct Format {
  std::string_view name;
  /// Other names for this format, for kinds of file that cannot be told apart by their bytes.
  std::vector<std::string_view> variants;
  /// File name suffixes, in lower case. New files get the first.
  std::vector<std::string_view> suffixes;
  /// The suffix of an editor's project files, which are this format plus the editor's own data.
  std::string_view projectSuffix;
  /// Checks the start of `input` without consuming it. Null for a format with no signature.
  bool (*hasSignature)(BufferedInput& input) = nullptr;
  /// Null for a format that is only written.
  std::unique_ptr<RecordReader> (*read)(std::unique_ptr<BufferedInput> input,
                                        const ReadOptions& options) = nullptr;
  /// The writer's finish() commits `output`. What the format cannot hold is refused by name, with
  /// Error (Unsupported).
  std::unique_ptr<RecordWriter> (*write)(std::unique_ptr<Output> output, const Header& header,
                                         const WriteOptions& options) = nullptr;
  /// Returns named facts about a replay, read from this format's attachments. May be null.
  std::map<std::string, std::string> (*details)(const Ending& ending) = nullptr;
};

/// Implement Format::read and Format::write with a class. A writer is passed the options if its
/// constructor takes them.
template <typename Reader>
std::unique_ptr<RecordReader> readWith(std::unique_ptr<BufferedInput> input,
                                       const ReadOptions& /*options*/) {
  return std::make_unique<Reader>(std::move(input));
}
template <typename Writer>
std::unique_ptr<RecordWriter> writeWith(std::unique_ptr<Output> output, const Header& header,
                                        const WriteOptions& options) {
  if constexpr (std::is_constructible_v<Writer, std::unique_ptr<Output>, Header, WriteOptions>) {
    return std::make_unique<Writer>(std::move(output), header, options);
  } else {
    return std::make_unique<Writer>(std::move(output), header);
  }
}

}  // namespace replay
