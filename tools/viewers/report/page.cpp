#include "report/page.h"

#include <fmt/format.h>

#include "core/kind_finder.h"
#include "edit/game_clock.h"
#include "replay/error.h"
#include "report/activity.h"
#include "report/command_pages.h"
#include "report/map_pictures.h"
#include "report/packing.h"

namespace replay::report {

/// The files of page/ joined by embed_page.cmake. `@DATA@` marks where the data goes.
extern const std::string_view pageTemplate;

namespace {

// These budgets are bytes of base64, shared between all the replays on the page.
constexpr std::size_t commandBudget = 2'200'000;
constexpr std::size_t mapBudget = 1'200'000;
constexpr std::int64_t mostMarkers = 1000;

void writeFacts(JsonWriter& out, const Header& header) {
  constexpr std::size_t mostNotes = 20;
  const auto fact = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) out.beginArray().value(clipped(name)).value(clipped(value)).endArray();
  };
  out.beginArray();
  fact("model", header.model.name);
  fact("version", header.model.version);
  fact("content", header.model.content);
  fact("seed", std::to_string(header.seed));
  fact("start", header.startUnknown ? "unknown" : header.startState ? "a stored state" : "");
  fact("config", header.config);
  std::size_t notes = 0;
  for (const auto& [key, value] : header.metadata) {
    if (++notes <= mostNotes) fact(key, value);
  }
  out.endArray();
}

/// Reads a replay once, and collects its counts, markers, game times and commands for the page.
class ReplayOverview {
 public:
  ReplayOverview(RecordReader& replay, std::optional<Tick> focus, std::size_t budget)
      : replay_(replay),
        first_(replay.header().firstTick),
        ticks_(replay.tickCount().value_or(0)),
        kindOf_(replay.header().model.commandSchema),
        clock_(replay.header()),
        pages_(replay.header().model.commandSchema, focus.value_or(first_ + ticks_), budget) {
    replay.seek(first_);
    for (std::int64_t offset = 0; offset < ticks_; ++offset) {
      if (const TickRecord* record = replay.next()) add(*record, offset);
    }
    noteTime(first_ + ticks_, clock_.now());
  }

  void write(JsonWriter& out) {
    out.member("firstTick", first_).member("ticks", ticks_).member("commands", commands_);
    out.member("rejected", rejected_).member("markerCount", markerCount_);
    out.key("markers").raw("[" + markers_.text() + "]");
    out.key("times").raw("[" + (clock_.isKnown() ? times_.text() : "") + "]");
    activity_.write(out.key("activity"));
    pages_.write(out.key("pages"));
  }

 private:
  void add(const TickRecord& record, std::int64_t offset) try {
    constexpr std::int64_t mostTimes = 500;
    if (offset % (ticks_ / mostTimes + 1) == 0) {
      noteTime(record.tick, offset == 0 && record.microseconds ? GameTime() : clock_.now());
    }
    clock_.pass(record);
    commands_ += std::ssize(record.commands);
    rejected_ += std::ssize(record.rejections);
    for (const Command& command : record.commands) {
      activity_.add(offset, replay_.sources()[command.source], kindOf_(command.payload));
    }
    pages_.add(record, replay_.sources());
    for (const Marker& marker : record.markers) {
      if (++markerCount_ > mostMarkers) continue;
      markers_.beginArray().value(record.tick).value(clipped(marker.name, 80)).endArray();
    }
  } catch (const Error& error) {
    throw error.at(fmt::format("{}: tick {}", replay_.name(), record.tick.value));
  }

  void noteTime(Tick tick, GameTime time) {
    times_.beginArray().value(tick).value(time.count()).endArray();
  }

  RecordReader& replay_;
  Tick first_;
  std::int64_t ticks_;
  KindFinder kindOf_;
  GameClock clock_;
  Activity activity_;
  CommandPages pages_;
  JsonWriter markers_;
  JsonWriter times_;
  std::int64_t commands_ = 0;
  std::int64_t rejected_ = 0;
  std::int64_t markerCount_ = 0;
};

}  // namespace

std::string pageFor(std::span<RecordReader* const> replays, const Finding& finding, Model* model,
                    const PlaybackOptions& options) {
  JsonWriter out;
  writeFinding(out.beginObject().key("finding"), finding);
  out.key("replays").beginArray();
  for (RecordReader* replay : replays) {
    writeFacts(out.beginObject().member("name", clipped(replay->name())).key("facts"),
               replay->header());
    ReplayOverview(*replay, finding.tick, commandBudget / replays.size()).write(out);
    if (model != nullptr) {
      writeMap(out.key("map"), *replay, *model, options, finding.tick, mapBudget / replays.size());
    }
    out.endObject();
  }
  out.endArray().endObject();

  // Escape `<`, or text in a replay could close the <script> element that holds the data.
  std::string data;
  for (const char byte : out.text()) byte == '<' ? data += "\\u003c" : data += byte;
  constexpr std::string_view slot = "@DATA@";
  std::string page(pageTemplate);
  return page.replace(page.find(slot), slot.size(), data);
}

}  // namespace replay::report
