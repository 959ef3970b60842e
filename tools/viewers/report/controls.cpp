#include "report/controls.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/json.h"
#include "core/json_number.h"
#include "core/parse_number.h"
#include "core/value_json.h"
#include "edit/filter_reader.h"
#include "report/packing.h"

namespace replay::report {
namespace {

constexpr std::size_t mostControlLanes = 96;
constexpr std::size_t mostRuns = 30'000;

/// Ticks in which a control is not at rest, and the range of its values in them.
struct Run {
  std::int64_t first = 0;  ///< Counted from the replay's first tick.
  std::int64_t last = 0;
  double low = 0;
  double high = 0;
};

enum class Control { Button, Axis, Text };

struct Lane {
  SourceId source = 0;
  std::string name;
  Control control = Control::Button;
  std::vector<Run> runs;
  std::int64_t framesInUse = 0;
};

class ControlLanes {
 public:
  explicit ControlLanes(Schema schema) : schema_(std::move(schema)) {}

  void add(std::int64_t offset, const Command& command) {
    Frame& frame = frames_[command.source];
    if (frame.count++ == 0 || !std::ranges::equal(frame.payload, command.payload)) {
      frame.payload = toBuffer(command.payload);
      frame.inUse.clear();
      readFrame(command);
    }
    for (const auto& [number, value] : frame.inUse) {
      ++lanes_[number].framesInUse;
      append(lanes_[number], {offset, offset, value, value});
    }
    while (runCount_ > mostRuns) {
      ticksPerBin_ *= 2;
      runCount_ = 0;
      for (Lane& lane : lanes_) {
        for (const Run& run : std::exchange(lane.runs, {})) append(lane, run);
      }
    }
  }

  void write(JsonWriter& out, std::span<const std::string> sources) {
    std::ranges::sort(lanes_, {}, [&](const Lane& lane) {
      return std::pair(lane.source, order_.at({lane.source, lane.name}));
    });
    JsonWriter lanes;
    lanes.beginArray();
    for (const Lane& lane : lanes_) {
      // A text in every frame is a tag, such as its type.
      const bool isTag =
          lane.control == Control::Text && lane.framesInUse == frames_[lane.source].count;
      if (!isTag) writeLane(lanes, lane, sources[lane.source]);
    }
    out.beginObject().member("ticksPerBin", ticksPerBin_).member("isPartial", isPartial_);
    out.key("sources").beginArray();
    for (const auto& [source, frame] : frames_) out.value(clipped(sources[source]));
    out.endArray().member("lanes", packed(lanes.endArray().text())).endObject();
  }

 private:
  using Key = std::pair<SourceId, std::string>;
  /// A source's latest command. Most frames repeat the one before, and are not read again.
  struct Frame {
    Buffer payload;
    std::vector<std::pair<std::size_t, double>> inUse;  ///< Each lane, with its value.
    std::int64_t count = 0;
  };

  static void writeLane(JsonWriter& out, const Lane& lane, const std::string& source) {
    out.beginObject().member("source", clipped(source)).member("name", clipped(lane.name, 60));
    out.member("isAxis", lane.control == Control::Axis).key("runs").beginArray();
    std::int64_t before = 0;
    for (const Run& run : lane.runs) {
      out.value(run.first - std::exchange(before, run.last)).value(run.last - run.first);
      out.raw(fmt::format("{:.4g},{:.4g}", run.low, run.high));
    }
    out.endArray().endObject();
  }

  void readFrame(const Command& command) {
    if (schema_.encoding() == Schema::Encoding::Raw) {
      constexpr std::size_t mostBytes = 16;
      for (std::size_t i = 0; i < std::min(command.payload.size(), mostBytes); ++i)
        set({command.source, fmt::format("byte {}", i)}, Control::Axis, command.payload[i]);
      return;
    }
    JsonWriter text;
    writeValue(text, schema_, command.payload);
    readValue(document_.parse(strictJson(text.text())), command.source, "");
  }

  void readValue(const Json& json, SourceId source, const std::string& path) {
    const std::string prefix = path.empty() ? "" : path + (json.is(Json::Type::String) ? " " : ".");
    if (json.is(Json::Type::Bool)) {
      set({source, path}, Control::Button, json.asBool() ? 1 : 0);
    } else if (json.is(Json::Type::Number)) {
      set({source, path}, Control::Axis, parseDecimal<double>(json.raw()).value_or(0));
    } else if (json.is(Json::Type::String)) {
      const std::string_view text = json.asString();
      if (!text.empty() && text != "none")
        set({source, prefix + std::string(text)}, Control::Text, 1);
    }
    std::size_t position = 0;
    for (const Json& child : json) {
      // A list of texts names the keys that are down, in any order.
      readValue(child, source,
                json.is(Json::Type::Object)    ? prefix + std::string(child.key())
                : child.is(Json::Type::String) ? path
                                               : fmt::format("{}[{}]", path, position));
      ++position;
    }
  }

  void set(const Key& key, Control control, double value) {
    constexpr std::size_t mostNames = 10'000;
    if (order_.size() < mostNames) order_.try_emplace(key, order_.size());
    if (value == 0) return;
    auto found = numbers_.find(key);
    if (found == numbers_.end()) {
      if (lanes_.size() == mostControlLanes || !order_.contains(key)) {
        isPartial_ = true;
        return;
      }
      found = numbers_.emplace(key, lanes_.size()).first;
      lanes_.push_back({key.first, key.second, control});
    }
    frames_[key.first].inUse.emplace_back(found->second, value);
  }

  void append(Lane& lane, const Run& run) {
    if (!lane.runs.empty()) {
      Run& last = lane.runs.back();
      const bool goesOn =
          run.first <= last.last + 1 && run.low == last.low && run.high == last.high;
      if (goesOn || last.first / ticksPerBin_ == run.last / ticksPerBin_) {
        last = {last.first, run.last, std::min(last.low, run.low), std::max(last.high, run.high)};
        return;
      }
    }
    lane.runs.push_back(run);
    ++runCount_;
  }

  Schema schema_;
  JsonDocument document_;
  std::map<SourceId, Frame> frames_;
  std::map<Key, std::size_t> order_;    // In which the controls were first seen, used or not.
  std::map<Key, std::size_t> numbers_;  // Of the lanes.
  std::vector<Lane> lanes_;
  std::size_t runCount_ = 0;
  std::int64_t ticksPerBin_ = 1;
  bool isPartial_ = false;
};

}  // namespace

void InputFrameFinder::add(const TickRecord& record) {
  for (const Command& command : record.commands) {
    if (command.source >= sources_.size()) sources_.resize(command.source + 1);
    Source& source = sources_[command.source];
    if (source.commands++ > 0 && source.lastTick == record.tick - 1) ++source.following;
    source.lastTick = record.tick;
  }
}

bool InputFrameFinder::sendsFrames(SourceId source) const {
  constexpr std::int64_t leastFrames = 20;
  if (source >= sources_.size()) return false;
  const Source& counts = sources_[source];
  return counts.following >= leastFrames && counts.following * 4 >= counts.commands * 3;
}

bool InputFrameFinder::foundAny() const {
  for (SourceId source = 0; source < sources_.size(); ++source) {
    if (sendsFrames(source)) return true;
  }
  return false;
}

void writeControls(JsonWriter& out, RecordReader& replay, const InputFrameFinder& frames) {
  if (!frames.foundAny()) {
    out.null();
    return;
  }
  ControlLanes lanes(replay.header().model.commandSchema);
  rewound(replay);
  while (const TickRecord* record = replay.next()) {
    for (const Command& command : record->commands) {
      if (frames.sendsFrames(command.source))
        lanes.add(record->tick - replay.header().firstTick, command);
    }
  }
  lanes.write(out, replay.sources());
}

}  // namespace replay::report
