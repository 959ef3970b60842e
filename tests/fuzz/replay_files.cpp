#include "fuzz/replay_files.h"

#include <map>

#include "colony/colony.h"
#include "container/history.h"
#include "container/recovery.h"
#include "container/rollbacks.h"
#include "convert/formats.h"
#include "edit/summary.h"
#include "fuzz/game_data.h"
#include "fuzz/targets.h"
#include "os/memory_io.h"
#include "replay/diff.h"
#include "replay/edit.h"
#include "replay/reader.h"
#include "verify/integrity.h"

namespace replay::fuzz {
namespace {

/// A few bytes may claim many empty ticks, which would only slow the search.
constexpr std::int64_t mostTicks = 2000;
/// The same holds for patches that give large states. Two whole chains of deltas are enough.
constexpr std::size_t mostStateBytes = 1 << 20;
constexpr std::size_t mostKeyframes = 32;

const ModelInfo& colonyInfo() {
  static const ModelInfo info = colony::factory().create()->info();
  return info;
}

std::unique_ptr<RecordReader> open(Bytes file, std::string_view format) {
  const auto builtIn = [](std::string_view name) {
    return name == colonyInfo().name ? std::optional(colonyInfo()) : std::nullopt;
  };
  ReadOptions options{.format = std::string(format), .builtInModel = builtIn};
  if (format == "csv") options.commandSchema = colonyInfo().commandSchema;
  return openReplay(std::make_unique<MemoryInput>(file), options);
}

/// Counts ticks, up to the most.
class TickCounter final : public RecordWriter {
 public:
  void write(const TickRecord& /*record*/) override {
    if (++ticks_ > mostTicks) throw Error(ErrorCode::Limit, "it is too long to be worth the time");
  }
  void finish(const Ending& /*ending*/) override {}

 private:
  std::int64_t ticks_ = 0;
};

Buffer converted(RecordReader& reader, const Format& format) {
  Buffer file;
  copy(reader, *format.write(std::make_unique<MemoryOutput>(file), reader.header(), {}));
  return file;
}

/// A format may refuse a replay. What it does write must open, and in our own formats be the same.
void convertAndCompare(Bytes file, std::string_view from, std::string_view to) {
  const auto original = open(file, from);
  const Buffer written = converted(*original, formatNamed(to));
  // A signature outranks `from`, and a table is read back only as the colony's.
  if (to == "csv" && original->header().model.commandSchema != colonyInfo().commandSchema) return;
  try {
    const ReplayDiff diff = replay::diff(*open(file, from), *open(written, to));
    require(diff.equal() || (to != "rply" && to != "jsonl"), "a conversion loses nothing");
  } catch (const Error& error) {
    require(false, std::string("what was written can be read: ") + error.what());
  }
}

void cutOutTheMiddle(Bytes file, std::string_view format) {
  const Buffer seekable = converted(*open(file, format), formatNamed("rply"));
  const auto reader = open(seekable, "rply");
  const Tick first = reader->header().firstTick;
  const Clip cut = truncate(*reader, {first + 1, first + reader->tickCount().value_or(0) / 2});
  TickCounter clip;
  copy(*cut.replay, clip);
}

void anonymizeAndBlank(RecordReader& reader) {
  AnonymizeReport report;
  TickCounter counter;
  copy(*anonymize(reader, report, {.blank = {"config", "startState", "commands", "state"}}),
       counter);
}

void resimulate(RecordReader& reader) {
  const auto model = colony::factory().create();
  if (reader.header().model.name != model->info().name) return;
  refuseLargeColony(reader.header().config);
  Playback playback(reader, *model);
  for (int tick = 0; tick < 50 && playback.step() != nullptr; ++tick) {
  }
}

void seekAround(Bytes file) {
  Reader reader(std::make_unique<MemoryInput>(file));
  const std::int64_t ticks = reader.tickCount().value_or(0);
  for (const std::int64_t offset : {ticks / 2, ticks, std::int64_t{0}, ticks - 1}) {
    const Tick tick = reader.header().firstTick + offset;
    static_cast<void>(reader.keyframeAtOrBefore(tick));
    reader.seek(tick);
    const TickRecord* record = reader.next();
    require(record == nullptr || record->tick == tick, "a seek ends at its tick");
  }
}

/// Goes from the last keyframe to the first, so that each delta's chain is read through the index.
void seekToKeyframes(Bytes file) {
  Reader reader(std::make_unique<MemoryInput>(file));
  std::map<Tick, Keyframe, std::greater<>> inOrder;
  for (int ticks = 0; ticks < mostTicks && inOrder.size() < mostKeyframes; ++ticks) {
    const TickRecord* record = reader.next();
    if (record == nullptr) break;
    if (record->keyframe == nullptr) continue;
    if (record->keyframe->save.size() + record->keyframe->viewOrSave().size() > mostStateBytes)
      break;
    inOrder.emplace(record->tick, *record->keyframe);
  }
  for (const auto& [tick, keyframe] : inOrder) {
    reader.seek(tick);
    const TickRecord* record = reader.next();
    if (record == nullptr) continue;  // A wrong index may end too early.
    require(record->keyframe != nullptr && *record->keyframe == keyframe,
            "a seek gives the keyframe that reading in order gives");
  }
}

/// Asks for the view in two ticks of three, so that entries are applied both singly and together.
void followHistory(RecordReader& reader) {
  ViewTracker tracker;
  for (int ticks = 0; ticks < mostTicks; ++ticks) {
    const TickRecord* record = reader.next();
    if (record == nullptr) return;
    tracker.add(*record);
    if (ticks % 3 == 1) continue;
    const std::optional<Bytes> view = tracker.view();
    require(!view || record->history, "a tick with no entry has no view");
    if (view && view->size() > mostStateBytes) return;
  }
}

void decodeRollbacks(RecordReader& reader) {
  while (const TickRecord* record = reader.next()) {
    if (!record->rollbacks) continue;
    const DiscardedPlays plays = DiscardedPlays::decode(*record->rollbacks, record->tick);
    const Buffer entry = plays.encode(record->tick);
    const DiscardedPlays again = DiscardedPlays::decode(entry, record->tick);
    require(again.encode(record->tick) == entry && again.items() == plays.items() &&
                again.isPredicted == isPredicted(*record),
            "encoding keeps a tick's rollbacks");
  }
}

void shiftAndDrop(RecordReader& reader) {
  EditReport report;
  TickCounter counter;
  copy(*edit(reader, {.dropWhere = "tick == 2", .shift = -1}, report), counter);
}

void ignoringRefusal(const std::function<void()>& use) try { use(); } catch (const Error&) {
}

}  // namespace

void useReplay(Bytes file, const std::string& format) {
  TickCounter counter;
  copy(*open(file, format), counter);
  followHistory(*open(file, format));
  decodeRollbacks(*open(file, format));
  checkIntegrity(*open(file, format));

  // One use for each input keeps the search fast.
  ignoringRefusal([&] {
    switch (file.size() % 6) {
      case 0:
        return convertAndCompare(file, format, "rply");
      case 1:
        return convertAndCompare(file, format, "jsonl");
      case 2:
        return convertAndCompare(file, format, format);
      case 3:
        for (const Format& each : allFormats()) {
          ignoringRefusal([&] { converted(*open(file, format), each); });
        }
        return;
      case 4:
        summarise(*open(file, format));
        ignoringRefusal([&] { shiftAndDrop(*open(file, format)); });
        anonymizeAndBlank(*open(file, format));
        return cutOutTheMiddle(file, format);
      default:
        return resimulate(*open(file, format));
    }
  });
}

void useRply(Bytes file) {
  ignoringRefusal([&] {
    recover(std::make_unique<MemoryInput>(file),
            [](const Header&, bool) { return std::make_unique<TickCounter>(); });
  });
  ignoringRefusal([&] { seekAround(file); });
  ignoringRefusal([&] { seekToKeyframes(file); });
  useReplay(file, "rply");
}

}  // namespace replay::fuzz
