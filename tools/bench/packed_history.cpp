// What history costs a game of 5,000 entities that writes a packed state.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bench/topics.h"
#include "container/block.h"
#include "core/packed.h"
#include "gameplay/hash.h"
#include "os/paths.h"
#include "replay/recorder.h"

namespace replay::bench {
namespace {

/// How the game stores its entities, and what happens to them.
struct Crowd {
  const char* name;
  int replaced = 0;  ///< In each tick so many leave the middle of the list, and join its end.
  bool hasIds = true;
  bool hasTags = false;
  bool hasNames = false;
};

/// A quarter of the entities move in each tick. It packs them by hand, and hashes the bytes.
class CrowdGame final : public Model {
 public:
  explicit CrowdGame(const Crowd& crowd) : crowd_(crowd) {
    const auto row = [&](std::string_view more) {
      return fmt::format(
          R"({{"struct":{{"{}":"uint32","x":"float32","y":"float32","vx":"float32","vy":"float32",)"
          R"("health":"int32","team":"int32","state":"int32","target":"uint32","timer":"int32"{}{}}}}})",
          crowd.hasIds ? "id" : "serial", more, crowd.hasNames ? R"(,"name":"text")" : "");
    };
    types_ = fmt::format(
        R"({{"0":{{"struct":{{"tick":"uint32","entities":{{"list":{}}}}}}},"1":{},"2":{}}})",
        crowd.hasTags ? R"("any")" : row(""), row(""), row(R"(,"ammo":"int32")"));
  }

  [[nodiscard]] ModelInfo info() const override {
    return {.name = "crowd", .tickRate = {60, 1}, .stateSchema = Schema::json()};
  }

  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {
    tick_ = nextId_ = 0;
    entities_.clear();
    while (entities_.size() < count) spawn();
  }

  void step(const StepInput& /*input*/, StepOutput& /*output*/) override {
    ++tick_;
    for (std::size_t group = 0; group < count / 4; ++group) {
      Fields& moving = entities_[4 * group + (gameplay::mix(tick_, group) & 3)]->fields;
      moving.x += moving.vx;
      moving.y += moving.vy;
    }
    for (int each = 0; each < crowd_.replaced; ++each) {
      entities_.erase(entities_.begin() + static_cast<int>(gameplay::mix(each, tick_) % count));
      spawn();
      entities_[gameplay::mix(tick_, each) % count]->name.resize(tick_ % 12, 'a');
    }
    packed_ = {};
  }

  std::uint64_t hash() override { return checksumOf(pack()); }
  std::optional<Bytes> viewIn(Buffer& /*spare*/) override { return pack(); }
  std::optional<Buffer> view() override { return toBuffer(pack()); }
  std::optional<Bytes> describedState() override { return packed_; }

 private:
  static constexpr std::size_t count = 5000;

  struct Fields {
    std::uint32_t id;
    float x, y, vx, vy;
    std::array<std::uint32_t, 5> rest;
  };
  struct Entity {
    Fields fields;
    std::string name;
  };

  void spawn() {
    const auto random = [this](std::uint32_t which, std::uint32_t below) {
      return static_cast<std::uint32_t>(gameplay::mix(nextId_, which) % below);
    };
    const auto real = [&](std::uint32_t which, float scale) {
      return static_cast<float>(random(which, 1 << 24)) / (1 << 24) * scale;
    };
    ++nextId_;
    entities_.push_back(std::make_unique<Entity>(
        Fields{nextId_,
               real(0, 1000),
               real(1, 1000),
               real(2, 2) - 1,
               real(3, 2) - 1,
               {random(4, 100), random(5, 4), random(6, 8), random(7, count), random(8, 60)}},
        std::string(random(9, 12), 'a')));
  }

  Bytes pack() {
    if (!packed_.empty()) return packed_;
    std::uint8_t* to = memory_.data() + packed::headerBytes;
    const auto put = [&](auto value) { storeLittle(std::exchange(to, to + sizeof value), value); };
    put(std::array<std::uint32_t, 3>{0, tick_, count});
    for (const auto& entity : entities_) {
      const bool isArmed = crowd_.hasTags && entity->fields.rest[1] == 0;
      if (crowd_.hasTags) put(isArmed ? 2 : 1);
      put(entity->fields);
      if (isArmed) put(30);
      if (!crowd_.hasNames) continue;
      put(static_cast<std::uint32_t>(entity->name.size()));
      to = std::ranges::copy(entity->name, to).out;
    }
    std::ranges::copy(packed::magic, memory_.data());
    storeLittle(&memory_[4], static_cast<std::uint32_t>(to - &memory_[packed::headerBytes]));
    return packed_ = {memory_.data(), std::ranges::copy(types_, to).out};
  }

  Crowd crowd_;
  std::string types_;
  std::uint32_t tick_ = 0;
  std::uint32_t nextId_ = 0;
  std::vector<std::unique_ptr<Entity>> entities_;
  Buffer memory_ = Buffer(count * 80);
  Bytes packed_;
};

/// The least processor time of each, in seconds.
struct CrowdCosts {
  double recording = 1e9;
  double finish = 1e9;
  double verifying = 1e9;
  double fileBytes = 0;
};

void recordCrowd(const std::string& path, const Crowd& crowd, std::int64_t ticks, bool history,
                 CrowdCosts& costs) {
  CrowdGame game(crowd);
  game.start(0, "");
  // Keyframes would add the same to both sides, and so lower the ratio.
  Recorder recorder(path, {.model = game.info()},
                    {.overwrite = true, .keyframeInterval = 0, .history = history});
  const auto keepBest = [](double& best, const std::function<void()>& run) {
    best = std::min(best, bestCpuSeconds(1, run));
  };
  keepBest(costs.recording, [&] {
    for (std::int64_t tick = 0; tick < ticks; ++tick) recorder.step(game);
  });
  keepBest(costs.finish, [&] { recorder.finish(game); });
  keepBest(costs.verifying, [&] { mustVerify(path, game); });
  costs.fileBytes = static_cast<double>(os::sizeOf(path));
}

void measureCrowd(const Setting& setting, const Crowd& crowd) {
  const std::int64_t ticks = setting.scaled(600);
  const std::string path = os::joinPath(setting.scratch, "crowd.rply");
  CrowdCosts without;
  CrowdCosts with;
  for (int turn = 0; turn < setting.repeats(9); ++turn) {
    recordCrowd(path, crowd, ticks, false, without);
    recordCrowd(path, crowd, ticks, true, with);
  }
  const double toMicroseconds = 1e6 / static_cast<double>(ticks);
  report(fmt::format("{}: a frame with no history", crowd.name), without.recording * toMicroseconds,
         "microseconds");
  report("  with history, over that", with.recording / without.recording, "target: 2 or less");
  report("  verify, over recording it", with.verifying / with.recording);
  report("  what history adds to finish, a tick", (with.finish - without.finish) * toMicroseconds,
         "microseconds");
  report("  and to the file", (with.fileBytes - without.fileBytes) / static_cast<double>(ticks),
         "bytes");
}

}  // namespace

void historyOfPacked(const Setting& setting) {
  for (const Crowd& crowd :
       {Crowd{"a table"}, Crowd{"five come and go", 5}, Crowd{"the same with no ids", 5, false},
        Crowd{"with ids and two types", 5, true, true},
        Crowd{"with names too", 5, true, true, true}})
    measureCrowd(setting, crowd);
}

}  // namespace replay::bench
