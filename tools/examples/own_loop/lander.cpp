#include "lander.h"

#include <replay/capnp.h>

#include <algorithm>

namespace {

constexpr std::int64_t gravity = 162;  // Speed lost in a tick.
constexpr std::int64_t emptyMass = 300'000;
constexpr std::int64_t fuelPerNotch = 12;
constexpr std::int64_t pushPerGram = 1'500'000;
constexpr std::int64_t safeSpeed = -3000;

std::uint64_t mix(std::uint64_t value) {
  value = (value ^ value >> 32) * 0x9e3779b97f4a7c15;
  return (value ^ value >> 29) * 0xd6e8feb86659fd93;
}

}  // namespace

replay::ModelInfo Lander::info() const {
  return {.name = "lander",
          .version = "1",
          .tickRate = {ticksPerSecond, 1},
          .commandSchema = replay::schemaOf<Control>(),
          .stateSchema = replay::schemaOf<Craft>()};
}

void Lander::start(std::uint64_t seed, std::string_view /*config*/) {
  state_ = {.speed = -10'000, .fuel = 60'000, .random = seed};
  state_.height = 900'000 + randomBelow(200'000);
}

const char* Lander::apply(Control::Reader control) {
  if (!isFlying()) return "the flight is over";
  if (control.isDump()) {
    if (control.getDump() > state_.fuel) return "there is not that much fuel";
    state_.fuel -= control.getDump();
  } else {
    if (control.getThrottle() > 9) return "the throttle goes up to 9";
    state_.throttle = control.getThrottle();
  }
  return nullptr;
}

void Lander::step(const replay::StepInput& input, replay::StepOutput& output) {
  for (std::uint32_t index = 0; index < input.commands.size(); ++index) {
    const replay::Decoded<Control> control(input.commands[index].payload);
    if (const char* reason = apply(*control)) output.rejections.push_back({index, reason});
  }
  if (!isFlying()) return;
  const std::int64_t burnt = std::min(state_.fuel, state_.throttle * fuelPerNotch);
  const std::int64_t push = burnt * pushPerGram * (90 + randomBelow(21)) / 100;
  state_.fuel -= burnt;
  state_.speed += push / (emptyMass + state_.fuel) - gravity;
  state_.height = std::max<std::int64_t>(0, state_.height + state_.speed / ticksPerSecond);
  if (state_.height > 0) return;
  state_.phase = state_.speed >= safeSpeed ? Craft::Phase::LANDED : Craft::Phase::CRASHED;
  output.markers.emplace_back("touchdown");
}

// The standard distributions differ from one library to the next.
std::int64_t Lander::randomBelow(std::int64_t bound) {
  return static_cast<std::int64_t>(mix(++state_.random) >> 32) % bound;
}

std::uint64_t Lander::hash() {
  std::uint64_t hash = mix(state_.random);
  for (const std::int64_t field : {state_.height, state_.speed, state_.fuel,
                                   std::int64_t{state_.throttle}, std::int64_t(state_.phase)}) {
    hash = mix(hash ^ field);
  }
  return hash;
}

std::optional<replay::Buffer> Lander::save() {
  capnp::MallocMessageBuilder message;
  Craft::Builder craft = message.initRoot<Craft>();
  craft.setHeight(state_.height);
  craft.setSpeed(state_.speed);
  craft.setFuel(state_.fuel);
  craft.setThrottle(state_.throttle);
  craft.setRandom(state_.random);
  craft.setPhase(state_.phase);
  return replay::encode(message);
}

bool Lander::load(replay::Bytes save) {
  const replay::Decoded<Craft> craft(save);
  state_ = {craft->getHeight(),   craft->getSpeed(),  craft->getFuel(),
            craft->getThrottle(), craft->getRandom(), craft->getPhase()};
  return true;
}

// For a report page, in metres.
std::optional<replay::Picture> Lander::drawPicture() {
  using Kind = replay::Picture::Shape::Kind;
  const double top = 1100 - static_cast<double>(state_.height) / 1000;
  return replay::Picture{.width = 800,
                         .height = 1200,
                         .shapes = {{Kind::Rect, 0, 1160, 800, 40, 0x999999, "the moon"},
                                    {Kind::Circle, 370, top, 60, 60, 0x2f6fde, "the lander"}},
                         .image = {}};
}
