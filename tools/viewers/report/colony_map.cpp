#include "report/colony_map.h"

#include <map>

#include "colony/spectator.h"
#include "replay/error.h"
#include "report/packing.h"

namespace replay::report {
namespace {

void writeTerrain(JsonWriter& out, const colony::Spectator& colony) {
  std::map<std::string_view, std::size_t> numbers;
  JsonWriter cells;
  cells.beginArray();
  out.member("width", colony.width()).member("height", colony.height()).key("kinds").beginArray();
  for (int y = 0; y < colony.height(); ++y) {
    for (int x = 0; x < colony.width(); ++x) {
      const colony::TerrainView terrain = colony.terrainAt(x, y);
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

std::string pictureOf(const colony::Spectator& colony) {
  JsonWriter out;
  out.beginObject().key("buildings").beginArray();
  for (const colony::BuildingView& building : colony.buildings()) {
    beginThing(out, building).value(building.state).value(building.finished).endArray();
  }
  out.endArray().key("units").beginArray();
  for (const colony::UnitView& unit : colony.units()) {
    beginThing(out, unit).value(unit.mind).endArray();
  }
  return packed(out.endArray().endObject().text());
}

/// Pictures at a spacing that doubles whenever they outgrow the budget.
class Film {
 public:
  Film(Tick start, Tick last, std::optional<Tick> focus, std::size_t budget)
      : start_(start),
        last_(last),
        focus_(focus),
        budget_(budget),
        spacing_((last - start) / mostPictures + 1) {}

  void consider(Tick tick, const colony::Spectator& colony) {
    if (!wants(tick)) return;
    bytes_ += pictures_.emplace(tick, pictureOf(colony)).first->second.size();
    while (bytes_ > budget_ && spacing_ <= last_ - start_) {
      spacing_ *= 2;
      reach_ /= 2;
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
  static constexpr std::int64_t mostPictures = 1200;

  [[nodiscard]] bool wants(Tick tick) const {
    return (tick - start_) % spacing_ == 0 || tick == last_ ||
           (focus_ && std::abs(tick - *focus_) <= reach_);
  }

  Tick start_;
  Tick last_;
  std::optional<Tick> focus_;
  std::size_t budget_;
  std::int64_t spacing_;
  std::int64_t reach_ = 40;
  std::map<Tick, std::string> pictures_;
  std::size_t bytes_ = 0;
};

std::optional<Playback> startColony(RecordReader& replay, Model& model,
                                    const PlaybackOptions& options) try {
  if (!colony::Spectator::canWatch(model)) return std::nullopt;
  replay.seek(replay.header().firstTick);
  return Playback(replay, model, options);
} catch (const Error& error) {
  if (error.code() != ErrorCode::Incompatible) throw;
  return std::nullopt;
}

}  // namespace

void writeColonyMap(JsonWriter& out, RecordReader& replay, Model& model,
                    const PlaybackOptions& options, std::optional<Tick> focus, std::size_t budget) {
  std::optional<Playback> playback = startColony(replay, model, options);
  if (!playback) {
    out.null();
    return;
  }
  const colony::Spectator colony(model);
  writeTerrain(out.beginObject(), colony);
  const Tick last = playback->tick() + replay.tickCount().value_or(0);
  Film film(playback->tick(), last, focus, budget);
  do {
    film.consider(playback->tick(), colony);
  } while (playback->tick() < last && playback->step() != nullptr);
  film.write(out.key("pictures"));
  out.member("astrayFrom", playback->agreement().firstDivergentTick).endObject();
}

}  // namespace replay::report
