#pragma once

// The interface that each file format implements. formats.cpp lists the formats.

#include <functional>
#include <memory>
#include <vector>

#include "core/buffered_input.h"
#include "replay/convert.h"

namespace replay {

class Scrubber;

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
  std::unique_ptr<RecordReader> (*read)(std::unique_ptr<BufferedInput> input,
                                        const ReadOptions& options) = nullptr;
  /// The writer's finish() commits `output`. What the format cannot hold is refused by name, with
  /// Error (Unsupported).
  std::unique_ptr<RecordWriter> (*write)(std::unique_ptr<Output> output, const Header& header,
                                         const WriteOptions& options) = nullptr;
  /// Returns named facts about a replay, read from this format's attachments. May be null.
  std::map<std::string, std::string> (*details)(const Ending& ending) = nullptr;
  /// The models that its replays name, and what anonymises those. Both may be empty.
  std::vector<std::string_view> models;
  std::unique_ptr<Scrubber> (*scrubber)(AnonymizeReport& report) = nullptr;
};

Format rplyFormat();    ///< Our own format.
Format jsonlFormat();   ///< The text form, as formats/text-form.md describes it.
Format csvFormat();     ///< A table for spreadsheets: a row a command, and a column a field.
Format lmpFormat();     ///< Doom and Heretic demos.
Format fm2Format();     ///< FCEUX movies.
Format bk2Format();     ///< BizHawk movies.
Format w3gFormat();     ///< Warcraft III replays.
Format zeroAdFormat();  ///< The commands.txt of a 0 A.D. match.

std::unique_ptr<Scrubber> lmpScrubber(AnonymizeReport& report);
std::unique_ptr<Scrubber> fm2Scrubber(AnonymizeReport& report);
std::unique_ptr<Scrubber> bk2Scrubber(AnonymizeReport& report);
std::unique_ptr<Scrubber> w3gScrubber(AnonymizeReport& report);
std::unique_ptr<Scrubber> zeroAdScrubber(AnonymizeReport& report);

/// Implement Format::read and Format::write with a class. It is passed the options if its
/// constructor takes them.
template <typename Reader>
std::unique_ptr<RecordReader> readWith(std::unique_ptr<BufferedInput> input,
                                       const ReadOptions& options) {
  if constexpr (std::is_constructible_v<Reader, std::unique_ptr<BufferedInput>, ReadOptions>) {
    return std::make_unique<Reader>(std::move(input), options);
  } else {
    return std::make_unique<Reader>(std::move(input));
  }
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
