#include <fmt/format.h>

#include <algorithm>

#include "convert/exporter.h"
#include "convert/fm2/frame.h"
#include "convert/importer.h"
#include "convert/zlib_stream.h"

namespace replay::fm2 {
namespace {

constexpr std::string_view modelName = "fceux";
constexpr TickRate ntscRate = {1008307711, 1 << 24};
constexpr TickRate palRate = {838977920, 1 << 24};

/// The header's keys in order, with their line ends.
constexpr std::string_view keysName = "fm2/keys.spelling";
/// Lines that are not frames, before a tick's frame.
constexpr std::string_view beforeName = "fm2/before.spelling";
/// A frame's original line, if printing the frame would give a different one.
constexpr std::string_view lineName = "fm2/line.spelling";
/// All that follows the last frame.
constexpr std::string_view afterName = "fm2/after.spelling";
/// If TAS Editor's data follows the last frame, the RunChecksum of the movie that it belongs to.
constexpr std::string_view checksumName = "fm2/checksum.spelling";
/// All that follows the last frame, in a movie that is cut off.
constexpr std::string_view tailName = "fm2/tail";

bool hasSignature(BufferedInput& input) {
  std::string_view start = withoutByteOrderMark(asText(input.peek(16)));
  return trimmed(withoutLineEnd(takeLine(start))) == "version 3";
}

/// A checksum that shows whether a movie was edited. It covers the header too, since TAS Editor's
/// data holds offsets from the start of the file.
class RunChecksum {
 public:
  void addHeader(std::string_view text) { crc_ = crc32Of(asBytes(text), crc_); }
  /// Only a movie whose header gives its length can have TAS Editor's data, so others are skipped.
  void addFrame(const Layout& layout, const Frame& frame) {
    if (!layout.length) return;
    printLine(layout, frame, line_);
    crc_ = crc32Of(asBytes(line_), crc_);
  }
  [[nodiscard]] std::string text() const { return fmt::format("{:08x}", crc_); }

 private:
  std::uint32_t crc_ = 0;
  std::string line_;
};

bool isEditorData(const Layout& layout, std::string_view afterLog) {
  return layout.length && afterLog.find_first_not_of(" \t\r\n") != std::string_view::npos;
}

class MovieImporter final : public Importer {
 public:
  explicit MovieImporter(std::unique_ptr<BufferedInput> input)
      : Importer(std::move(input)), layout_(readHeader()), recordSize_(layout_.recordSize()) {
    header_.model.name = modelName;
    header_.model.content = valueOf(header_.metadata, "romChecksum");
    header_.model.tickRate = isSet(header_.metadata, "palFlag") ? palRate : ntscRate;
    header_.model.commandSchema = commandSchema();
    for (const std::string& source : sourceNames(layout_)) addSource(source);
    if (layout_.binary) openBinaryLog();
  }

 private:
  void openBinaryLog() {
    const std::string_view bar = asText(input_->take(1));
    logOpened_ = !bar.empty();
    if (logOpened_ && bar != "|") {
      throw Error(ErrorCode::Corrupt,
                  fmt::format("line {}: blanks come before the bar that opens the binary log; "
                              "remove them",
                              lineNumber_ + 1));
    }
  }

  const Metadata& readHeader() {
    constexpr std::size_t deepestIndent = 64;
    std::string text;
    for (; !input_->peek(1).empty() && !startsFrame(asText(input_->peek(deepestIndent)));
         ++lineNumber_) {
      appendBounded(text, takeLine(*input_), "the header");
    }
    const std::string keys = readKeyValues(text, header_.metadata);
    if (valueOf(header_.metadata, "version") != "3") {
      throw Error(ErrorCode::Unsupported,
                  "line 1: the header does not say \"version 3\"; check that it is an FCEUX movie, "
                  "and convert an older .fcm with FCEUX first");
    }
    header_.attachments.push_back(textAttachment(keysName, keys));
    checksum_.addHeader(text);
    lineEnd_ = lineEndOf(text);
    headerCutOff_ = !text.ends_with('\n');
    return header_.metadata;
  }

  bool readTick(TickBuffer& tick) override {
    if (layout_.length && std::cmp_equal(tick.tick.value, *layout_.length) && !headerCutOff_) {
      return end(tick.tick, asText(takeRest(*input_, "what follows the log")), true);
    }
    return layout_.binary ? readRecord(tick) : readLine(tick);
  }

  bool readRecord(TickBuffer& tick) {
    const Bytes record = input_->take(recordSize_);
    if (record.size() < recordSize_) {
      return end(tick.tick, asText(record), record.empty() && !layout_.length);
    }
    addFrame(parseRecord(layout_, record), tick);
    return true;
  }

  void addFrame(const Frame& frame, TickBuffer& tick) {
    addCommands(layout_, frame, tick);
    checksum_.addFrame(layout_, frame);
  }

  bool readLine(TickBuffer& tick) {
    std::string before;
    std::string_view line;
    for (++lineNumber_; !startsFrame(line = takeLine(*input_)); ++lineNumber_) {
      if (line.empty()) return end(tick.tick, before, !layout_.length && !headerCutOff_);
      appendBounded(before, line, "the text between two frames");
    }
    const std::string_view text = withoutLineEnd(line);
    const std::optional<Frame> frame = parseLine(layout_, text);
    printLine(layout_, frame.value_or(Frame{}), printed_);
    if (!line.ends_with('\n') && (!frame || !text.ends_with("||") || isPartOf(printed_, text))) {
      return end(tick.tick, before.append(line), false);
    }
    if (!frame) {
      throw Error(ErrorCode::Corrupt,
                  fmt::format("line {}: it is not a frame for the header's ports; write it in the "
                              "form {}, or remove it",
                              lineNumber_, printed_));
    }
    addFrame(*frame, tick);
    if (!before.empty()) tick.attachments.push_back(textAttachment(beforeName, before));
    if (printed_.append(lineEnd_) != line)
      tick.attachments.push_back(textAttachment(lineName, line));
    return true;
  }

  static bool isPartOf(std::string_view whole, std::string_view start) {
    return start.size() < whole.size() && whole.starts_with(start);
  }

  bool end(Tick tick, std::string_view rest, bool whole) {
    ending_.complete = whole && logOpened_ == layout_.binary;
    if (!ending_.complete) {
      // An export writes a binary log's opening bar with the first record. If there is no whole
      // record, the bar has to be kept in the tail.
      const std::string opening = logOpened_ && tick.value == 0 ? "|" : "";
      keepAtEnd(tailName, tick, asBytes(opening + std::string(rest)));
    } else if (!rest.empty()) {
      ending_.attachments.push_back(textAttachment(afterName, rest));
      if (isEditorData(layout_, rest)) {
        ending_.attachments.push_back(textAttachment(checksumName, checksum_.text()));
      }
    }
    return false;
  }

  // readHeader() sets these three, so they come before layout_.
  RunChecksum checksum_;
  std::string_view lineEnd_;
  bool headerCutOff_ = false;

  Layout layout_;
  std::size_t recordSize_;
  bool logOpened_ = false;
  std::string printed_;
};

class MovieExporter final : public Exporter {
 public:
  MovieExporter(std::unique_ptr<Output> output, const Header& header, const WriteOptions& options)
      : Exporter(std::move(output), header,
                 {.format = "fm2",
                  .models = {modelName},
                  .commandSchema = commandSchema(),
                  .metadata = true},
                 options.note),
        metadata_(header.metadata),
        keys_(findText(header.attachments, keysName).value_or("version \n")),
        lineEnd_(lineEndOf(keys_)),
        layout_(metadata_) {
    metadata_.try_emplace("version", "3");
    const std::string text = writeKeyValues(keys_, metadata_);
    checksum_.addHeader(text);
    layout_.length ? holdBack() : put(text);
  }

 private:
  void writeTick(const TickRecord& record) override {
    const Frame frame = frameOf(record);
    checksum_.addFrame(layout_, frame);
    if (layout_.binary) {
      openBinaryLog();
      put(printRecord(layout_, frame));
      return;
    }
    putLines(findText(record.attachments, beforeName).value_or(""), lineEnd_);
    const std::string_view kept = findText(record.attachments, lineName).value_or("");
    if (startsFrame(kept) && parseLine(layout_, withoutLineEnd(kept)) == frame) {
      putLines(kept, lineEnd_);
    } else {
      printLine(layout_, frame, printed_);
      putLines(printed_.append(lineEnd_), lineEnd_);
    }
  }

  Frame frameOf(const TickRecord& record) {
    Frame frame;
    for (auto command = record.commands.begin(); command != record.commands.end(); ++command) {
      const std::string& source = sourceOf(*command);
      if (std::ranges::find(record.commands, command->source, &Command::source) != command) {
        cannotHold("fm2", fmt::format("two commands of \"{}\" in one frame", source), "keep one");
      }
      applyCommand(layout_, source, payloadOf(*command), frame);
    }
    return frame;
  }

  void openBinaryLog() {
    if (!std::exchange(logOpened_, true)) putLines("|", lineEnd_);
  }

  /// TAS Editor's data holds emulator states of the run that was imported, so an edit drops it.
  [[nodiscard]] std::string_view afterLog(const Ending& ending) const {
    const std::string_view after = findText(ending.attachments, afterName).value_or("");
    const auto imported = findText(ending.attachments, checksumName);
    const bool isEdited = imported
                              ? *imported != checksum_.text()
                              : isEditorData(layout_, after) &&
                                    std::cmp_not_equal(layout_.length.value_or(0), tickCount());
    if (!isEdited) return after;
    noteStale("TAS Editor's data after the log (greenzone, markers, bookmarks and history)");
    return {};
  }

  void writeEnd(const Ending& ending) override {
    const Buffer* tail = findAtEnd(ending, tailName);
    if (tail != nullptr) {
      put(*tail);
    } else if (layout_.binary) {
      openBinaryLog();
      put(afterLog(ending));
    } else {
      putLines(afterLog(ending), lineEnd_);
    }
    if (!layout_.length) return;
    const std::unique_ptr<Input> log = release();
    if (tail == nullptr && std::cmp_not_equal(*layout_.length, tickCount())) {
      metadata_["length"] = std::to_string(tickCount());
    }
    put(writeKeyValues(keys_, metadata_));
    putAll(*log);
  }

  Metadata metadata_;
  std::string keys_;
  std::string_view lineEnd_;
  Layout layout_;
  RunChecksum checksum_;
  bool logOpened_ = false;
  std::string printed_;
};

}  // namespace
}  // namespace replay::fm2

replay::Format replay::fm2Format() {
  return {.name = "fm2",
          .suffixes = {".fm2"},
          .projectSuffix = ".fm3",
          .hasSignature = fm2::hasSignature,
          .read = readWith<fm2::MovieImporter>,
          .write = writeWith<fm2::MovieExporter>,
          .models = {fm2::modelName},
          .scrubber = fm2Scrubber};
}
