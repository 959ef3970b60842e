#include <fmt/format.h>

#include "container/rollbacks.h"
#include "convert/importer.h"
#include "convert/jsonl/cut_detector.h"
#include "convert/jsonl/embedded_json.h"
#include "convert/jsonl/header_line.h"
#include "convert/jsonl/jsonl.h"
#include "convert/jsonl/rollback_lines.h"
#include "core/byte_order_mark.h"
#include "core/limits.h"
#include "core/normaliser.h"
#include "core/text.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay {
namespace {

/// Reads one line ahead: a tick is over only once a line of a later one has been seen.
class TextReader final : public Importer {
 public:
  TextReader(std::unique_ptr<BufferedInput> input, const ReadOptions& options)
      : Importer(std::move(input)), values_(Schema()) {
    onLine([&] {
      parseNextLine();
      readHeader(options);
      skipToTickedLine();
    });
  }

  [[nodiscard]] std::optional<std::int64_t> tickCount() override {
    // Text that turns out to be cut has fewer ticks than its header says.
    return cuts_.canTell() ? std::nullopt : ticks_;
  }
  [[nodiscard]] std::optional<std::uint64_t> offsetOfNextTick() const override {
    return lineOffset_;
  }

 private:
  void parseNextLine() {
    line_ = nullptr;
    while (line_ == nullptr) {
      ++lineNumber_;
      lineOffset_ = input_->offset();
      std::string_view text = input_->takeLine();
      if (text.empty()) return;
      // Files that were joined with `cat` have a byte order mark at each seam.
      text = withoutByteOrderMark(text);
      const std::size_t last = text.find_last_not_of(" \t\r\n");
      if (last == std::string_view::npos) continue;
      const bool mayBeCut = !text.ends_with('\n') && cuts_.awaitsEnd();
      if (mayBeCut && document_.tryParse(text) == nullptr) return;
      line_ = &parse(text.substr(0, last + 1));
    }
    static_cast<void>(line_->asObject());
  }

  const Json& parse(std::string_view line) try {
    return document_.parse(line);
  } catch (const Error&) {
    const auto refuseLayout = [](const char* problem) {
      throw Error(ErrorCode::BadInput, problem);
    };
    if (line.find("}\r{") != std::string_view::npos) {
      refuseLayout("its lines end in a bare carriage return; save it with LF or CRLF");
    }
    if (line == "[" || line == "{" || line.ends_with("},")) {
      refuseLayout("each line must be one whole object; `jq -c` writes them so");
    }
    throw;
  }

  void readHeader(const ReadOptions& options) {
    if (const Json* replay = line_ != nullptr ? line_->find("replay") : nullptr) {
      line_->expectKeys({"replay"});
      HeaderLine read = readHeaderLine(*replay, options);
      cuts_ = CutDetector(read);
      header_ = std::move(read.header);
      ticks_ = read.ticks;
      mixedHashes_ = read.mixedHashes;
      sourcesAreDeclared_ = read.listsSources;
      sources_ = SourceList(header_.sources);
      parseNextLine();
    } else if (options.commandSchema) {
      header_.model = {.tickRate = {0, 1}, .commandSchema = *options.commandSchema};
    } else {
      throw Error(ErrorCode::BadInput,
                  R"(there is no header; start with a line such as {"replay":{"model":"NAME"}}, )" +
                      Message("give ") + Remedy::CommandSchema + ", or " + Remedy::PlayAsScript);
    }
    values_ = ValueParser(header_.model.commandSchema);
    lineTick_ = header_.firstTick;
  }

  bool readTick(TickBuffer& tick) override {
    if (!ending_.complete && !sawEndingLine_) return false;
    if (ticks_ ? tick.tick - header_.firstTick >= *ticks_ : line_ == nullptr) return false;
    onLine([&] {
      while (line_ != nullptr && lineTick_ == tick.tick) {
        readRecord(*line_, tick);
        parseNextLine();
        skipToTickedLine();
      }
    });
    // What follows a prediction cannot be final, so one line is enough for all later ticks.
    if (isPredicted_) markPredicted(tick.rollbacks, true);
    // If the text is cut inside this tick, drop the tick, as it may lack lines. A keyframe is
    // always a tick's last line, so a tick that has one is complete.
    return ending_.complete || sawEndingLine_ || tick.keyframe.has_value();
  }

  void skipToTickedLine() {
    for (; line_ != nullptr; parseNextLine()) {
      if (cuts_.takeLine(*line_)) continue;
      if (const Json* tick = line_->find("tick")) {
        sawEndingLine_ = false;
        takeTick(*tick);
        return;
      }
      readEndingLine(*line_);
      sawEndingLine_ = true;
    }
    ending_.complete = !cuts_.isCut(lineTick_);
    if (ticks_ && (ending_.complete || sawEndingLine_))
      expectTicksUpTo(header_.firstTick + *ticks_);
  }

  void takeTick(const Json& json) {
    const Tick first = header_.firstTick;
    const Tick tick{json.asSigned(0, limits::firstTick + limits::ticks)};
    if (tick < first) {
      json.fail(fmt::format(R"({} is before the first tick, {}; change it or "firstTick")",
                            tick.value, first.value));
    }
    if (tick < lineTick_) {
      json.fail(fmt::format("{} is out of order, after tick {}; sort the lines by tick", tick.value,
                            lineTick_.value));
    }
    if (ticks_ && tick - first >= *ticks_) {
      json.fail(fmt::format(R"({} is past the end, as the header has "ticks":{}; raise that, or )"
                            "leave it out",
                            tick.value, *ticks_));
    }
    if (tick - first >= limits::ticks) {
      json.fail(fmt::format(R"({} is past the limit of 2^30 ticks; set "firstTick" in the header)",
                            tick.value));
    }
    if (tick > lineTick_ + 1) expectTicksUpTo(tick);
    lineTick_ = tick;
  }

  void readEndingLine(const Json& line) {
    if (line.find("attachment") != nullptr) {
      ending_.attachments.push_back(
          kind::Attachments::read(line.expectKeys({"attachment", "data"})));
    } else if (const Json* type = line.find("block")) {
      line.expectKeys({"block", "data"});
      ending_.unknownBlocks.push_back(
          {type->asInteger<std::uint16_t>(), true, line.get("data").asBase64()});
    } else if (line.find("replay") != nullptr) {
      line.fail("only the first line may be a header; keep one replay to a file");
    } else {
      refuse(line, R"("tick" is missing; add it)");
    }
  }

  void readRecord(const Json& line, TickBuffer& tick) {
    if (line.find("command") != nullptr || line.find("commandText") != nullptr) {
      readCommand(line.expectKeys({"tick", "source", "command", "commandText", "ids", "rejected"}),
                  tick);
      return;
    }
    bool isRead = false;
    const auto tryKind = [&](auto each) {
      if (isRead || line.find(each.keys[0]) == nullptr) return;
      static constexpr auto keys = std::apply(
          [](auto... own) {
            return std::to_array<std::string_view>({"tick", own...});
          },
          decltype(each)::keys);
      readLine(each, line.expectKeys(keys), tick);
      isRead = true;
    };
    tryKind(kind::Hashes());  // Most lines are hashes.
    forEachKind<kind::Rejections, kind::Hashes, kind::Rollbacks>(tryKind);
    if (isRead) return;
    if (line.find("rollbacks") != nullptr) return readRollbacks(line, tick);
    if (line.find("predicted") == nullptr)
      refuse(line, R"(the line holds no record; add "command", "hash" or "marker")");
    isPredicted_ |= line.expectKeys({"tick", "predicted"}).get("predicted").asBool();
  }

  template <typename Kind>
  static void readLine(Kind /*which*/, const Json& line, TickBuffer& tick) {
    auto& records = tick.*Kind::owned;
    if constexpr (requires { records.reset(); }) {
      const Json& value = line.get(Kind::keys[0]);
      if (records) value.fail(fmt::format("the tick has {} already; keep one", Kind::facts.noun));
      records = Kind::read(line);
    } else {
      records.push_back(Kind::read(line));
    }
  }

  void readLine(kind::Joins /*which*/, const Json& line, TickBuffer& tick) {
    joinSource(tick, line.get("join").asExactText());
  }

  void readCommand(const Json& line, TickBuffer& tick) {
    const SourceId source = sourceOf(line.get("source"), tick);
    tick.addCommand(source, payloadOf(line));
    // A short line may stand for a large struct, and a tick may have any number of lines.
    input_->work().expect(tick.bytes(), "its commands");
    if (const Json* reason = line.find("rejected"); reason && !reason->is(Json::Type::Null)) {
      const auto position = static_cast<std::uint32_t>(tick.commandCount() - 1);
      tick.rejections.push_back({position, reason->asExactText()});
    }
  }

  /// The result lasts until the next call.
  Bytes payloadOf(const Json& command) {
    const Json* exact = command.find("commandText");
    if (exact == nullptr) return values_.parse(command.get("command"));
    if (header_.model.commandSchema.encoding() != Schema::Encoding::Json)
      exact->fail(R"(only JSON commands have it; use "command")");
    exactPayload_ = readEmbeddedJson(command, "command").value_or("");
    if (JsonDocument().tryParse(exactPayload_) == nullptr) exact->failExpecting("JSON in a string");
    return asBytes(exactPayload_);
  }

  void readRollbacks(const Json& line, TickBuffer& tick) {
    if (tick.rollbacks) line.get("rollbacks").fail("the tick has a list already; join the two");
    if (!normalise_) normalise_.emplace(header_.model.commandSchema);
    // A writer normalises the payloads of commands, but copies an entry as it is.
    tick.rollbacks =
        readRollbackLine(line, tick.tick, [&, &normalise = *normalise_](const Json& command) {
          return toBuffer(normalise(payloadOf(command)));
        });
  }

  SourceId sourceOf(const Json& json, TickBuffer& tick) {
    const std::string sourceName = json.asExactText();
    if (const auto known = sources_.find(sourceName)) return *known;
    if (!sourcesAreDeclared_) return joinSource(tick, sourceName);
    const std::vector<std::string_view> names(sources_.names().begin(), sources_.names().end());
    json.fail(fmt::format(R"(there is no source "{}" (a new one goes in the header's "sources"))"
                          "{}{}",
                          sourceName, names.empty() ? "" : "; ",
                          names.empty() ? "" : suggestName(sourceName, names)));
  }

  void readLine(kind::Hashes /*which*/, const Json& line, TickBuffer& tick) {
    const Json* channelName = line.find("channel");
    const std::string channel = channelName != nullptr ? channelName->asExactText() : "";
    const Json& hash = line.get("hash");
    const Buffer value = hash.asHex();
    if (value.empty()) hash.failExpecting("hexadecimal digits");
    if (channel.empty() && value.size() > sizeof(std::uint64_t)) {
      hash.fail(R"(it is longer than 64 bits; give it a "channel")");
    }
    if (channel.empty()) cuts_.noteHash(tick.tick, value);
    const Json* byModel = line.find("byModel");
    Hash read{channel, value, 0, byModel != nullptr && byModel->asBool()};
    const Json* span = line.find("span");
    read.span = span != nullptr ? span->asUnsigned(UINT8_MAX) : impliedSpan(read, mixedHashes_);
    if (read.span != 0 && value.size() > sizeof(std::uint64_t))
      hash.fail(R"(it is longer than 64 bits; leave out its "span")");
    tick.addHash(read);
  }

  /// Fails with `problem`, unless the line has an unknown key, which is the likelier cause.
  [[noreturn]] static void refuse(const Json& line, std::string_view problem) {
    std::vector<std::string_view> keys = {"tick", "source", "command", "commandText"};
    forEachKind([&](auto each) {
      std::ranges::copy_if(each.keys, std::back_inserter(keys), [&](std::string_view key) {
        return std::ranges::count(keys, key) == 0;
      });
    });
    keys.insert(keys.end(), {"omitted", "predicted", "block", "replay", "boundary"});
    line.expectKeys(keys).fail(problem);
  }

  JsonDocument document_;
  ValueParser values_;
  std::string exactPayload_;
  std::optional<Normaliser> normalise_;
  bool isPredicted_ = false;
  const Json* line_ = nullptr;  // Null at the end.
  std::uint64_t lineOffset_ = 0;
  Tick lineTick_;
  std::optional<std::int64_t> ticks_;
  bool mixedHashes_ = false;
  bool sourcesAreDeclared_ = false;
  CutDetector cuts_;
  // The lines of the ending follow the last tick, so a cut after one of them loses no tick.
  bool sawEndingLine_ = false;
};

}  // namespace

std::unique_ptr<RecordReader> readText(std::unique_ptr<BufferedInput> input,
                                       const ReadOptions& options) {
  return std::make_unique<TextReader>(std::move(input), options);
}

}  // namespace replay
