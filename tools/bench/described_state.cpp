// A recorded frame of a described state, against a hand-written loop that packs the same fields and
// hashes them.

#include <fmt/format.h>

#include <random>

#include "abi/state_hasher.h"
#include "bench/entities.h"
#include "bench/topics.h"
#include "core/endian.h"
#include "os/paths.h"
#include "replay/error.h"

namespace replay::bench {
namespace {

template <typename... Values>
std::uint8_t* packValues(std::uint8_t* out, Values... values) {
  ((storeLittle(out, values), out += sizeof values), ...);
  return out;
}

std::uint8_t* packByHand(std::uint8_t* out, const Entity& each) {
  return packValues(out, each.id, each.x, each.y, each.speedX, each.speedY, each.health, each.kind,
                    each.team, each.isAlive, each.timer);
}

/// An entity as real games have them: of several classes, with a name and a reference.
struct Actor {
  virtual ~Actor() = default;
  virtual std::uint8_t* pack(std::uint8_t* out) const {
    out =
        packValues(packByHand(out, entity), target != nullptr ? target->entity.id : 0, name.size());
    return std::ranges::copy(name, out).out;
  }

  Entity entity;
  std::string name;
  Actor* target = nullptr;
};
struct Archer final : Actor {
  std::uint8_t* pack(std::uint8_t* out) const override {
    return packValues(Actor::pack(out), arrows);
  }

  std::int32_t arrows = 0;
};

void describeFields(Fields<Archer>& fields) {
  fields.base<Actor>();
  fields.add("arrows", &Archer::arrows);
}
void describeFields(Fields<Actor>& fields) {
  fields.add("entity", &Actor::entity);
  fields.add("name", &Actor::name);
  fields.add("target", &Actor::target);
  fields.subclass<Actor>("actor");
  fields.subclass<Archer>("archer");
}

Entity& entityIn(Entity& entity) { return entity; }
Entity& entityIn(const std::unique_ptr<Entity>& entity) { return *entity; }
Entity& entityIn(const std::unique_ptr<Actor>& actor) { return actor->entity; }

/// A quarter of the entities change in each frame.
template <typename Element>
void moveSome(std::vector<Element>& entities, std::int64_t frame) {
  for (std::size_t index = frame % 4; index < entities.size(); index += 4) {
    Entity& each = entityIn(entities[index]);
    each.x += each.speedX;
    each.y += each.speedY;
  }
}

template <typename Element>
std::uint64_t hashByHand(const std::vector<Element>& entities, Buffer& buffer) {
  std::uint8_t* out = buffer.data();
  for (const Element& each : entities) {
    if constexpr (std::is_same_v<Element, Entity>) {
      out = packByHand(out, each);
    } else if constexpr (std::is_same_v<Element, std::unique_ptr<Entity>>) {
      out = packByHand(out, *each);
    } else {
      out = each->pack(out);
    }
  }
  return hashOfBytes({buffer.data(), out});
}

/// The game as the C interface steps it.
template <typename Element>
replay_plugin tableFor() {
  using Entities = std::vector<Element>;
  return {.abi_version = REPLAY_ABI_VERSION,
          .start = [](void*, std::uint64_t, const char*, replay_host*) {},
          .step = [](void* game, const replay_tick* tick,
                     replay_host*) { moveSome(*static_cast<Entities*>(game), tick->number); },
          .describe = [](void*, replay_info* info, replay_host*) { info->state_schema = "packed"; },
          .view = [](void* game,
                     replay_host* host) { host->write_fields(host, typeOf<Entities>(), game); }};
}

template <typename Element>
void measure(const Setting& setting, std::string_view what, std::vector<Element> entities,
             std::string_view target) {
  for (std::uint32_t index = 0; index < entities.size(); ++index)
    entityIn(entities[index]).id = index;
  const replay_plugin table = tableFor<Element>();
  using Handle = std::unique_ptr<replay_recorder, decltype(&replay_recorder_close)>;
  const auto start = [&](const char* name, const char* options) {
    const replay_recorder_setup setup{.header = {.abi_version = REPLAY_ABI_VERSION},
                                      .options = options,
                                      .plugin = &table,
                                      .game = &entities};
    return Handle(replay_recorder_start(os::joinPath(setting.scratch, name).c_str(), &setup),
                  replay_recorder_close);
  };
  const Handle plain = start("plain.rply", R"({"overwrite":true,"history":false})");
  const Handle withHistory = start("history.rply", R"({"overwrite":true,"history":true})");

  // A turn has one keyframe. The ways take turns, so that other load meets them alike.
  const std::int64_t frames = setting.scaled(300);
  Buffer buffer(entityCount * 100);
  [[maybe_unused]] volatile std::uint64_t hash = 0;
  const auto record = [](const Handle& recorder) {
    if (replay_recorder_step(recorder.get(), -1) != 0)
      throw Error(ErrorCode::Io, replay_last_error());
  };
  const std::function<void(std::int64_t)> ways[] = {
      [&](std::int64_t frame) { moveSome(entities, frame); },
      [&](std::int64_t frame) {
        moveSome(entities, frame);
        hash = hashByHand(entities, buffer);
      },
      [&](std::int64_t) { record(plain); }, [&](std::int64_t) { record(withHistory); }};
  std::array<double, 4> best;
  best.fill(1e9);
  for (int turn = 0; turn < setting.repeats(7); ++turn) {
    for (std::size_t way = 0; way < best.size(); ++way) {
      const double seconds = bestCpuSeconds(1, [&] {
        for (std::int64_t frame = 0; frame < frames; ++frame) ways[way](frame);
      });
      best.at(way) = std::min(best.at(way), seconds / static_cast<double>(frames) * 1e6);
    }
  }
  const double byHand = best[1] - best[0];
  const double recorded = best[2] - best[0];
  report(fmt::format("{}: packed and hashed by hand", what), byHand, "µs a frame");
  report(fmt::format("{}: recorded", what), recorded, "µs a frame");
  report(fmt::format("{}: recorded, against by hand", what), recorded / byHand, target);
  report(fmt::format("{}: with history, against without", what), (best[3] - best[0]) / recorded,
         "times; the target is 2");
}

}  // namespace

void describedState(const Setting& setting) {
  measure(setting, "in an array", std::vector<Entity>(entityCount), "times; the target is 1.5");

  // The objects of a game that has run for a while are in no order in memory.
  std::mt19937 random(1);
  std::vector<std::unique_ptr<Entity>> scattered(entityCount);
  for (auto& each : scattered) each = std::make_unique<Entity>();
  std::ranges::shuffle(scattered, random);
  measure(setting, "on the heap", std::move(scattered), "times; the target is 1.5");

  std::vector<std::unique_ptr<Actor>> actors(entityCount);
  for (auto& each : actors) {
    each = random() % 3 == 0 ? std::make_unique<Archer>() : std::make_unique<Actor>();
    each->name = fmt::format("actor {}", random() % 10000);
  }
  for (auto& each : actors)
    each->target = random() % 2 == 0 ? actors[random() % entityCount].get() : nullptr;
  std::ranges::shuffle(actors, random);
  measure(setting, "subclasses, names, references", std::move(actors), "times");
}

}  // namespace replay::bench
