#include "report/map_pictures.h"

#include <map>

#include "core/game_map.h"
#include "replay/error.h"
#include "report/packing.h"

namespace replay::report {
namespace {

void writeTerrain(JsonWriter& out, const GameMap& map) {
  std::map<std::string_view, std::size_t> numbers;
  JsonWriter cells;
  cells.beginArray();
  out.member("width", map.width()).member("height", map.height()).key("kinds").beginArray();
  for (int y = 0; y < map.height(); ++y) {
    for (int x = 0; x < map.width(); ++x) {
      const MapTerrain terrain = map.terrainAt(x, y);
      const auto [kind, isNew] = numbers.try_emplace(terrain.kind, numbers.size());
      if (isNew) {
        out.beginObject().member("name", terrain.kind).member("solid", terrain.solid).endObject();
      }
      cells.value(kind->second);
    }
  }
  out.endArray().member("terrain", packed(cells.endArray().text()));
}

JsonWriter& beginThing(JsonWriter& out, const auto& thing) {
  out.beginArray().value(thing.x).value(thing.y).value(thing.id).value(thing.owner);
  return out.value(thing.kind).value(std::string_view(&thing.glyph, 1)).value(thing.health);
}

std::string pictureOf(const GameMap& map) {
  JsonWriter out;
  out.beginObject().key("buildings").beginArray();
  for (const MapBuilding& building : map.buildings()) {
    beginThing(out, building).value(building.state).value(building.finished).endArray();
  }
  out.endArray().key("units").beginArray();
  for (const MapUnit& unit : map.units()) {
    beginThing(out, unit).value(unit.activity).endArray();
  }
  return packed(out.endArray().endObject().text());
}

/// Keeps a picture at regular intervals, and one for every tick near the focus. Whenever they
/// exceed the budget, the interval doubles and the range around the focus halves.
class PictureSampler {
 public:
  PictureSampler(Tick start, Tick last, std::optional<Tick> focus, std::size_t budget)
      : start_(start),
        last_(last),
        focus_(focus),
        budget_(budget),
        spacing_((last - start) / maxPictures + 1) {}

  void sample(Tick tick, const GameMap& map) {
    if (!wants(tick)) return;
    bytes_ += pictures_.emplace(tick, pictureOf(map)).first->second.size();
    while (bytes_ > budget_ && spacing_ <= last_ - start_) {
      spacing_ *= 2;
      focusRadius_ /= 2;
      std::erase_if(pictures_, [&](const auto& picture) {
        if (wants(picture.first)) return false;
        bytes_ -= picture.second.size();
        return true;
      });
    }
  }

  void write(JsonWriter& out) const {
    out.beginArray();
    for (const auto& [tick, picture] : pictures_) {
      out.beginObject().member("tick", tick).member("things", picture).endObject();
    }
    out.endArray();
  }

 private:
  static constexpr std::int64_t maxPictures = 1200;

  [[nodiscard]] bool wants(Tick tick) const {
    return (tick - start_) % spacing_ == 0 || tick == last_ ||
           (focus_ && std::abs(tick - *focus_) <= focusRadius_);
  }

  Tick start_;
  Tick last_;
  std::optional<Tick> focus_;
  std::size_t budget_;
  std::int64_t spacing_;
  std::int64_t focusRadius_ = 40;
  std::map<Tick, std::string> pictures_;
  std::size_t bytes_ = 0;
};

/// Returns nothing if the model does not fit the replay.
std::optional<Playback> startPlayback(RecordReader& replay, Model& model,
                                      const PlaybackOptions& options) try {
  replay.seek(replay.header().firstTick);
  return Playback(replay, model, options);
} catch (const Error& error) {
  if (error.code() != ErrorCode::Incompatible) throw;
  return std::nullopt;
}

}  // namespace

void writeMap(JsonWriter& out, RecordReader& replay, Model& model, const PlaybackOptions& options,
              std::optional<Tick> focus, std::size_t budget) {
  const std::unique_ptr<GameMap> map = mapOf(model);
  std::optional<Playback> playback = map ? startPlayback(replay, model, options) : std::nullopt;
  if (!playback) {
    out.null();
    return;
  }
  writeTerrain(out.beginObject(), *map);
  const Tick last = playback->tick() + replay.tickCount().value_or(0);
  PictureSampler pictures(playback->tick(), last, focus, budget);
  do {
    pictures.sample(playback->tick(), *map);
  } while (playback->tick() < last && playback->step() != nullptr);
  pictures.write(out.key("pictures"));
  out.member("divergedAt", playback->agreement().firstDivergentTick).endObject();
}

}  // namespace replay::report
