#include "colony/colony_model.h"

#include "colony.capnp.h"
#include "colony/ai.h"
#include "colony/colony.h"
#include "colony/commands.h"
#include "colony/drawing.h"
#include "colony/spectator.h"
#include "colony/state.h"
#include "colony/tick.h"
#include "replay/capnp.h"
#include "replay/error.h"

namespace replay::colony {
namespace {

constexpr std::string_view modelName = "colony";
constexpr std::uint32_t ticksPerSecond = 20;
/// Checking the invariants visits every object, so it is done only once a second.
constexpr Time auditTicks = ticksPerSecond;

}  // namespace

ModelFactory factory(std::shared_ptr<gameplay::Log> log) {
  return {std::string(modelName),
          [log = std::move(log)] { return std::make_unique<ColonyModel>(log); }};
}

ColonyModel::ColonyModel(std::shared_ptr<gameplay::Log> log) : chronicle_(std::move(log)) {
  scratch_.reserve(mostEditsInCommand);
}

ModelInfo ColonyModel::info() const {
  static const ModelInfo info = {.name = std::string(modelName),
                                 .version = "1",
                                 .tickRate = {ticksPerSecond, 1},
                                 .commandSchema = schemaOf<schema::Command>(),
                                 .stateSchema = schemaOf<schema::State>()};
  return info;
}

void ColonyModel::start(std::uint64_t seed, std::string_view config) {
  if (!rules_ || config != config_) {
    auto rules = std::make_unique<const Rules>(config);
    world_.reset();
    rules_ = std::move(rules);
    config_ = config;
  }
  adopt(foundWorld(*rules_, seed));
  slots_ = {};
}

void ColonyModel::step(const StepInput& input, StepOutput& output) {
  World& world = started();
  isNewWorld_ = false;
  const std::span<const Message> mail = beginTick(world);
  for (std::uint32_t index = 0; index < input.commands.size(); ++index) {
    const Command& command = input.commands[index];
    Refusal refusal = command.source < input.sources.size()
                          ? runCommand(world, slots_, world.seatOf(input.sources[command.source]),
                                       command.payload, scratch_)
                          : "its source is unknown";
    if (!refusal.empty()) output.rejections.push_back({index, std::move(refusal)});
  }
  runActors(world, mail);
  for (std::string& name : achievements_.earned) output.markers.push_back(std::move(name));
  achievements_.earned.clear();
  if (world.stage.now % auditTicks == 0) output.brokenInvariant = brokenInvariant(world);
  if (input.commands.empty()) return;
  if (const Buffer* save = slots_.endTick(world, output.savedGames))
    adopt(readSlot(*rules_, *save));
}

std::uint64_t ColonyModel::hash() { return gameplay::combine(started().hash(), slots_.hash()); }

std::optional<Buffer> ColonyModel::save() { return writeState(started(), slots_); }

std::optional<Bytes> ColonyModel::saveIn(Buffer& /*spare*/) {
  return writer_.write(started(), slots_);
}

bool ColonyModel::load(Bytes save) {
  Game game = readSavedGame(started().rules, save);
  adopt(std::move(game.world));
  slots_ = std::move(game.slots);
  return true;
}

std::unique_ptr<Ai> ColonyModel::createAi(const AiOptions& options) {
  return makeAi(*this, options);
}

std::optional<Picture> ColonyModel::drawPicture() { return pictureOf(Spectator(*this)); }

std::unique_ptr<GameMap> ColonyModel::createMap() const {
  return std::make_unique<Spectator>(*this);
}

World& ColonyModel::started() const {
  if (!world_) throw Error(ErrorCode::BadInput, "the colony has not begun; call start() first");
  return *world_;
}

void ColonyModel::adopt(std::unique_ptr<World> world) {
  world_ = std::move(world);
  writer_.forget();
  achievements_.watch(*world_);
  world_->stage.attach(chronicle_);
  isNewWorld_ = true;
}

}  // namespace replay::colony
