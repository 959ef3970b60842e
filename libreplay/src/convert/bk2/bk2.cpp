#include <fmt/format.h>
#include <fmt/ranges.h>

#include "convert/bk2/archive.h"
#include "convert/bk2/frame.h"
#include "convert/bk2/frame_rate.h"
#include "convert/bk2/input_log.h"
#include "convert/bk2/members.h"
#include "convert/exporter.h"
#include "convert/importer.h"
#include "core/json_writer.h"
#include "os/memory_io.h"

namespace replay::bk2 {
namespace {

constexpr std::string_view modelName = "bizhawk";
constexpr std::string_view usualStart = "[Input]\r\nLogKey:\r\n";
constexpr std::uint64_t longestLog = 1024 * limits::mebibyte;

// The attachments that let an export reproduce the original movie. The header has one for each
// member of the archive, in order: keysName, startName, or a name that starts with filePrefix.

/// The keys of Header.txt in order, with their line ends.
constexpr std::string_view keysName = "bk2/keys.spelling";
/// The log's text before its first frame, without the log key.
constexpr std::string_view startName = "bk2/start.spelling";

/// The archive's names for Header.txt and the input log, if they are not the usual ones.
constexpr std::string_view headerMemberName = "bk2/header-member.spelling";
constexpr std::string_view logMemberName = "bk2/log-member.spelling";
/// In a TAStudio project, the checksum of the log that its greenzone and markers belong to.
constexpr std::string_view checksumName = "bk2/checksum.spelling";

/// A frame's original line, if FramePrinter would print it differently. In the header, this
/// attachment holds the log's most common form of line (LogSurvey::usual).
constexpr std::string_view lineName = "bk2/line.spelling";
/// A frame's original line, if it has controls that the schema lacks.
constexpr std::string_view misfitName = "bk2/misfit";
/// Lines that are not frames, before a tick's frame.
constexpr std::string_view beforeName = "bk2/before.spelling";
/// All that follows the last frame, unless that is just the usual closing line.
constexpr std::string_view afterName = "bk2/after.spelling";
/// Half a frame at the end of the log.
constexpr std::string_view tailName = "bk2/tail";
/// The number of frames at import. The length keys are valid only while that is unchanged.
constexpr std::string_view framesName = "bk2/frames.spelling";

bool hasSignature(BufferedInput& input) {
  if (asText(input.peek(4)) != "PK\3\4") return false;
  const std::string_view start = asText(input.peek(1 << 16));
  return start.find("Input Log") != std::string_view::npos ||
         start.find(headerMember) != std::string_view::npos;
}

std::string emulatorVersionOf(const Metadata& keys) {
  constexpr std::string_view label = "Version ";
  const std::string_view version = valueOf(keys, "emuVersion");
  return std::string(version.substr(version.starts_with(label) ? label.size() : 0));
}

std::string closingOf(const FrameLine& usual) { return "[/Input]" + usual.lineEnd; }

class MovieImporter final : public Importer {
 public:
  explicit MovieImporter(std::unique_ptr<BufferedInput> input)
      : Importer(std::move(input)),
        archive_{takeRest(*input_, "the archive"), name(), input_->work().limit()},
        logIndex_(findLog()),
        log_(archive_.open(logIndex_, longestLog)),
        usual_(readMembers()),
        controls_(logKey_, usual_.kinds,
                  unnamedControlsOf(findText(header_.attachments, startName).value_or(""), logKey_,
                                    usual_)),
        printer_(usual_) {
    const Metadata& keys = header_.metadata;
    header_.model = {.name = std::string(modelName),
                     .version = emulatorVersionOf(keys),
                     .content = std::string(valueOf(keys, keys.contains("SHA1") ? "SHA1" : "MD5")),
                     .tickRate = frameRateOf(keys, archive_.isWhole(logIndex_) ? frames_ : 0),
                     .commandSchema = controls_.schema()};
    header_.config = JsonWriter().beginObject().key("logKey").exactText(logKey_).endObject().text();
    header_.attachments.push_back(textAttachment(lineName, usual_.print()));
    addSource("input");
  }

  [[nodiscard]] std::optional<std::uint64_t> offsetOfNextTick() const override { return {}; }

 private:
  std::size_t findLog() const {
    const std::vector<std::string>& names = archive_.names();
    if (const auto found = findMember(names, logMember)) return *found;
    if (archive_.cutOff() && !names.empty()) {
      throw Error(ErrorCode::Incomplete, "the archive ends before its input log; get a whole copy");
    }
    throw Error(ErrorCode::Unsupported,
                "it is not a ZIP archive with an \"Input Log.txt\" at its top; check that it is a "
                "whole BizHawk movie, and zip a movie's files, not their folder");
  }

  FrameLine readMembers() {
    std::uint64_t room = limits::blockBytes / 2;
    const std::optional<std::size_t> headerIndex = findMember(archive_.names(), headerMember);
    for (std::size_t index = 0; index < archive_.names().size(); ++index) {
      const std::string& member = archive_.names()[index];
      if (index == logIndex_) {
        readLogStart();
      } else if (archive_.isWhole(index)) {
        BufferedInput content(archive_.open(index, room));
        const Buffer bytes = takeRest(content, member);
        room -= bytes.size();
        header_.attachments.push_back(
            index == headerIndex
                ? textAttachment(keysName, readKeyValues(asText(bytes), header_.metadata))
                : Attachment{std::string(filePrefix) + member, bytes});
      }
    }
    if (headerIndex) keepMemberName(headerMemberName, *headerIndex, headerMember);
    keepMemberName(logMemberName, logIndex_, logMember);
    if (std::ranges::any_of(archive_.names(), describesRun)) {
      header_.attachments.push_back(
          textAttachment(checksumName, checksumOf(*archive_.open(logIndex_, longestLog))));
    }
    BufferedInput log(archive_.open(logIndex_, longestLog));
    LogSurvey survey = surveyLog(log, logKey_);
    frames_ = survey.frames;
    return std::move(survey.usual);
  }

  void keepMemberName(std::string_view attachment, std::size_t index, std::string_view usualName) {
    const std::string& member = archive_.names()[index];
    if (member != usualName) header_.attachments.push_back(textAttachment(attachment, member));
  }

  void readLogStart() {
    std::string start;
    next_ = takeFrame(log_, start);
    const std::size_t offset = keyOffsetIn(start);
    std::string_view rest = std::string_view(start).substr(offset);
    logKey_ = withoutLineEnd(takeLine(rest));
    // If there is no "LogKey:" label, take the line as the key only if it is a list of names.
    if (start.find(keyLabel) == std::string::npos && logKey_.find('|') == std::string::npos) {
      logKey_.clear();
      rest = {};
    }
    // If the log has no frames, the text after the key's line is its closing text.
    if (next_.empty()) {
      before_ = rest;
      start.resize(start.size() - before_.size());
    }
    header_.attachments.push_back(textAttachment(startName, start.erase(offset, logKey_.size())));
  }

  bool readTick(TickBuffer& tick) override {
    if (next_ != previous_ || next_.empty()) {
      line_.parse(next_);
      const bool whole = next_.ends_with('\n') ||
                         (archive_.isWhole(logIndex_) && line_.shape.ends_with(FrameLine::bar) &&
                          line_.kinds.size() >= usual_.kinds.size());
      if (!whole) return end(tick.tick);
      payload_ = controls_.encode(line_);
      keepIfUnusual(tick);
    }
    tick.addCommand(0, payload_);
    if (!before_.empty()) tick.attachments.push_back(textAttachment(beforeName, before_));
    before_.clear();
    next_ = takeFrame(log_, before_);
    return true;
  }

  void keepIfUnusual(TickBuffer& tick) {
    const std::vector<std::int32_t> values = controls_.decode(payload_);
    previous_ = printer_.print(values);
    if (previous_ == next_) return;
    previous_.clear();
    // If only the bars moved, store the line with all its controls released. That shows the new
    // layout just as well, and compresses better.
    FrameLine atRest = line_;
    std::ranges::fill(atRest.values, 0);
    printer_.learn(atRest);
    if (printer_.print(values) == next_) {
      tick.attachments.push_back(textAttachment(lineName, atRest.print()));
      return;
    }
    printer_.learn(line_);
    const bool fits = usual_.kinds.starts_with(line_.kinds);
    tick.attachments.push_back(textAttachment(fits ? lineName : misfitName, next_));
  }

  bool end(Tick tick) {
    ending_.complete = next_.empty() && !archive_.cutOff();
    if (!archive_.isWhole(logIndex_)) return false;
    std::vector<Attachment>& kept = ending_.attachments;
    if (before_ != closingOf(usual_)) kept.push_back(textAttachment(afterName, before_));
    if (!next_.empty()) keepAtEnd(tailName, tick, asBytes(next_));
    if (std::ranges::any_of(lengthKeys, [&](auto key) { return header_.metadata.contains(key); })) {
      kept.push_back(textAttachment(framesName, std::to_string(tick.value)));
    }
    return false;
  }

  ArchiveReader archive_;
  std::size_t logIndex_;
  BufferedInput log_;
  // readMembers() sets these four, so they come before usual_.
  std::uint64_t frames_ = 0;
  std::string logKey_;
  std::string_view next_;  // The next frame's line; empty at the end.
  std::string before_;

  FrameLine usual_;
  Controls controls_;
  FramePrinter printer_;
  FrameLine line_;
  std::string previous_;  // The line that payload_ prints as. Most frames repeat the one before.
  Bytes payload_;
};

std::string logKeyOf(const Header& header) try {
  return JsonDocument().parse(header.config).expectKeys({"logKey"}).get("logKey").asExactText();
} catch (const Error& error) {
  throw error.at("config");
}

FrameLine usualFrameOf(const Header& header) {
  const std::optional<std::string_view> text = findText(header.attachments, lineName);
  if (!text || !text->starts_with(FrameLine::bar)) {
    cannotHold("bk2", fmt::format("frames without the attachment \"{}\"", lineName),
               "start from an imported movie");
  }
  FrameLine line;
  line.parse(*text);
  return line;
}

class MovieExporter final : public Exporter {
 public:
  MovieExporter(std::unique_ptr<Output> output, const Header& header, const WriteOptions& options)
      : Exporter(std::move(output), header,
                 {.format = "bk2", .models = {modelName}, .config = true, .metadata = true},
                 options.note),
        firstTick_(header.firstTick),
        metadata_(header.metadata),
        attachments_(header.attachments),
        usual_(usualFrameOf(header)),
        controls_(logKeyOf(header), usual_.kinds,
                  unnamedControlsOf(findText(attachments_, startName).value_or(usualStart),
                                    logKeyOf(header), usual_)),
        neutral_(controls_.neutralValues(valueOf(metadata_, "Platform"), usual_)),
        printer_(usual_) {
    if (!readsAs(header.model.commandSchema, controls_.schema())) {
      cannotHold("bk2", "commands whose fields are not the controls of the config's logKey",
                 "use the schema and the key that importing the movie gives");
    }
    addIfMissing(keysName, "");
    addIfMissing(startName, usualStart);
    std::string start(findText(attachments_, startName).value_or(""));
    holdBack();
    put(start.insert(keyOffsetIn(start), logKeyOf(header)));
    if (withoutByteOrderMark(start).empty()) markLineStart();
  }

 private:
  void addIfMissing(std::string_view name, std::string_view text) {
    if (!findText(attachments_, name)) attachments_.push_back(textAttachment(name, text));
  }

  void writeTick(const TickRecord& record) override {
    if (record.commands.size() > 1) cannotHold("bk2", "two commands in one frame", "merge them");
    const std::vector<std::int32_t> values =
        record.commands.empty() ? neutral_ : controls_.decode(payloadOf(record.commands.front()));
    putLines(findText(record.attachments, beforeName).value_or(""), usual_.lineEnd);
    std::optional<std::string_view> kept = findText(record.attachments, lineName);
    if (!kept) kept = findText(record.attachments, misfitName);
    if (kept && kept->starts_with(FrameLine::bar)) {
      FrameLine line;
      line.parse(*kept);
      printer_.learn(line);
      if (controls_.decode(controls_.encode(line)) == values)
        return putLines(*kept, usual_.lineEnd);
    }
    putLines(printer_.print(values), usual_.lineEnd);
  }

  void writeEnd(const Ending& ending) override {
    const std::string closing = closingOf(usual_);
    putLines(findText(ending.attachments, afterName).value_or(closing), usual_.lineEnd);
    if (const Buffer* tail = findAtEnd(ending, tailName)) put(*tail);
    std::unique_ptr<Input> log = release();
    dropStaleParts(ending, *log);
    const std::string keys =
        writeKeyValues(findText(attachments_, keysName).value_or(""), metadata_);
    const std::string logName(findText(attachments_, logMemberName).value_or(logMember));
    const std::string headerName(findText(attachments_, headerMemberName).value_or(headerMember));
    std::vector<NewMember> members;
    for (const auto& [name, data] : attachments_) {
      if (name == startName && log != nullptr) {
        members.push_back({logName, std::exchange(log, nullptr)});
      } else if (name == keysName) {
        members.push_back({headerName, std::make_unique<MemoryInput>(asBytes(keys))});
      } else if (name.starts_with(filePrefix)) {
        members.push_back({name.substr(filePrefix.size()), std::make_unique<MemoryInput>(data)});
      }
    }
    put(zipped(members));
  }

  void dropStaleParts(const Ending& ending, Input& log) {
    std::vector<std::string> dropped;
    if (findText(ending.attachments, framesName) != std::to_string(tickCount())) {
      for (const char* key : lengthKeys) {
        if (metadata_.erase(key) > 0) dropped.emplace_back(key);
      }
    }
    if (const auto imported = findText(attachments_, checksumName)) {
      const bool isEdited = *imported != checksumOf(log);
      log.seek(0);
      if (isEdited) updateProject(attachments_, firstTick_, tickCount(), dropped);
    }
    if (!dropped.empty()) noteStale(fmt::format("{}", fmt::join(dropped, ", ")));
  }

  Tick firstTick_;
  Metadata metadata_;
  std::vector<Attachment> attachments_;
  FrameLine usual_;
  Controls controls_;
  std::vector<std::int32_t> neutral_;
  FramePrinter printer_;
};

}  // namespace
}  // namespace replay::bk2

replay::Format replay::bk2Format() {
  return {.name = "bk2",
          .suffixes = {".bk2"},
          .projectSuffix = ".tasproj",
          .hasSignature = bk2::hasSignature,
          .read = readWith<bk2::MovieImporter>,
          .write = writeWith<bk2::MovieExporter>,
          .models = {bk2::modelName},
          .scrubber = bk2Scrubber};
}
