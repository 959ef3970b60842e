#pragma once

// What a file format has to give. formats.cpp lists those that there are.

#include <functional>
#include <memory>
#include <vector>

#include "core/buffered_input.h"
#include "replay/stream.h"
#include "replay/writer.h"

namespace replay {

struct ReadOptions {
  /// A format's name or one of its variants. It counts after a signature, and before the
  /// file's name.
  std::string format;
  /// For a text form that has none of its own.
  std::optional<Schema> commandSchema;
  /// Describes a model that is built into the program, for a text form that only names it.
  std::function<std::optional<ModelInfo>(std::string_view name)> builtInModel;
  /// Is told what the reader skips, such as a column of remarks. May be empty.
  std::function<void(const std::string& message)> note;
};

struct WriteOptions {
  /// Empty to go by the file's name.
  std::string format;
  Compression compression = Compression::Fast;
  bool overwrite = false;
  /// How many ticks will follow, if that is known; it may save a format a second pass.
  std::optional<std::int64_t> tickCount;
  /// Is told what an export leaves out because an edit made it stale. May be empty.
  std::function<void(const std::string& message)> note;
};

struct Format {
  std::string_view name;
  /// Further names, for files whose bytes do not tell which kind they are.
  std::vector<std::string_view> variants;
  /// How its files' names end, in lower case. New files get the first.
  std::vector<std::string_view> suffixes;
  /// How the names of an editor's projects end: files of this format with the editor's data added.
  std::string_view projectSuffix;
  /// Only peeks. Null for a format with no signature.
  bool (*hasSignature)(BufferedInput& input) = nullptr;
  /// Null for a format that is only written.
  std::unique_ptr<RecordReader> (*read)(std::unique_ptr<BufferedInput> input,
                                        const ReadOptions& options) = nullptr;
  /// The writer's finish() commits `output`. What the format cannot hold is refused by name, with
  /// Error (Unsupported).
  std::unique_ptr<RecordWriter> (*write)(std::unique_ptr<Output> output, const Header& header,
                                         const WriteOptions& options) = nullptr;
  /// What this format's attachments tell about a replay, by name. Null if they tell nothing.
  std::map<std::string, std::string> (*details)(const Ending& ending) = nullptr;
};

/// Format::read and Format::write for a class. A writer gets the options if it takes them.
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
