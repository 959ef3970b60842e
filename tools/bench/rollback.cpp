// What recording adds to a game of 5,000 entities that rolls back eight ticks in every frame.

#include <fmt/format.h>

#include <cmath>
#include <deque>

#include "bench/entities.h"
#include "bench/topics.h"
#include "os/paths.h"
#include "replay/described.h"
#include "replay/recorder.h"

namespace replay::bench {
namespace {

constexpr std::int64_t depth = 8;

/// Moves every entity, and does no more.
void drift(std::vector<Entity>& entities) {
  for (Entity& each : entities) {
    each.x += each.speedX;
    each.y += each.speedY;
  }
}

/// Each entity also steers away from those in its cell of a grid, as a game with collisions does.
void jostle(std::vector<Entity>& entities) {
  constexpr int side = 32;
  constexpr float cell = 16;
  const auto cellOf = [](const Entity& each) {
    return static_cast<int>(each.y / cell) % side * side + static_cast<int>(each.x / cell) % side;
  };
  static std::array<std::vector<const Entity*>, std::size_t{side} * side> grid;
  for (auto& inCell : grid) inCell.clear();
  for (const Entity& each : entities) grid.at(cellOf(each)).push_back(&each);
  for (Entity& each : entities) {
    for (const Entity* other : grid.at(cellOf(each))) {
      const float dx = each.x - other->x;
      const float dy = each.y - other->y;
      const float distance = std::sqrt(dx * dx + dy * dy);
      if (distance == 0 || distance > cell / 2) continue;
      each.speedX = std::clamp(each.speedX + dx / distance, -2.0F, 2.0F);
      each.speedY = std::clamp(each.speedY + dy / distance, -2.0F, 2.0F);
    }
  }
  drift(entities);
  for (Entity& each : entities) {
    each.x = std::fmod(each.x + side * cell, side * cell);
    each.y = std::fmod(each.y + side * cell, side * cell);
  }
}

class Crowd final : public DescribedModel<std::vector<Entity>, FieldsAre::WholeState> {
 public:
  using Rule = void (*)(std::vector<Entity>&);

  explicit Crowd(Rule rule)
      : DescribedModel({.name = "crowd", .commandSchema = Schema::json()}), rule_(rule) {}

  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {
    state.assign(entityCount, {});
    for (std::uint32_t id = 0; id < entityCount; ++id)
      state[id] = {id, static_cast<float>(id * 37 % 509), static_cast<float>(id * 101 % 503)};
  }
  void step(const StepInput& /*input*/, StepOutput& /*output*/) override { rule_(state); }

 private:
  Rule rule_;
};

/// The netcode saves by copying the entities before each play, and loads once in a frame.
class RollingGame {
 public:
  RollingGame(Crowd::Rule rule, const std::string& path, std::optional<RecorderOptions> options)
      : game_(rule) {
    game_.start(0, "");
    if (options) {
      options->overwrite = true;
      options->rollbackWindow = depth;
      recorder_.emplace(path, Header{.model = game_.info()}, *options);
    }
    while (next_ < depth) play();
  }

  void playFrame() {
    next_ -= depth;
    game_.state = saves_.at(next_ % saves_.size());
    if (recorder_) recorder_->rewind({next_});
    for (int count = 0; count <= depth; ++count) play();
  }

  bool hashesEachPlay = false;

 private:
  void play() {
    saves_.at(next_++ % saves_.size()) = game_.state;
    if (recorder_) {
      for (const char* player : {"p1", "p2"}) recorder_->add(player, asBytes(R"({"buttons":12})"));
      recorder_->step(game_);
      return;
    }
    game_.step({}, output_);
    if (hashesEachPlay) std::ignore = game_.hash();
  }

  Crowd game_;
  std::optional<Recorder> recorder_;
  std::array<std::vector<Entity>, depth + 1> saves_;
  std::int64_t next_ = 0;
  StepOutput output_;
};

void measureRollback(const Setting& setting, std::string_view what, Crowd::Rule rule) {
  const std::pair<std::string_view, std::optional<RecorderOptions>> ways[] = {
      {"", std::nullopt},
      {"hashing each play, with no recorder", std::nullopt},
      {"recording", RecorderOptions()},
      {"recording, with recent states", RecorderOptions{.recentStateTicks = 180}},
      {"recording, with a hash in 10 ticks", RecorderOptions{.hashInterval = 10}}};
  std::deque<RollingGame> games;
  for (const auto& [name, options] : ways)
    games.emplace_back(rule, os::joinPath(setting.scratch, fmt::format("{}.rply", games.size())),
                       options);
  games[1].hashesEachPlay = true;
  // A turn has one keyframe. The ways take turns, so that other load meets them alike.
  const std::int64_t frames = setting.scaled(300);
  std::vector<double> best(games.size(), 1e9);
  for (int turn = 0; turn < setting.repeats(5); ++turn) {
    for (std::size_t way = 0; way < games.size(); ++way) {
      const double seconds = bestCpuSeconds(1, [&] {
        for (std::int64_t frame = 0; frame < frames; ++frame) games[way].playFrame();
      });
      best[way] = std::min(best[way], seconds / static_cast<double>(frames) * 1e6);
    }
  }
  report(fmt::format("{}: the game", what), best[0], "µs a frame");
  for (std::size_t way = 1; way < games.size(); ++way) {
    report(fmt::format("{}: {} adds", what, ways[way].first), (best[way] / best[0] - 1) * 100,
           fmt::format("%, or {:.0f} µs{}", best[way] - best[0],
                       way == 2 ? "; the target is 10%" : ""));
  }
}

}  // namespace

void rollbackRecording(const Setting& setting) {
  measureRollback(setting, "drifting", drift);
  measureRollback(setting, "colliding", jostle);
}

}  // namespace replay::bench
