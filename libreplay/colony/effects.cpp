#include "colony/effects.h"

#include "colony/world.h"

namespace replay::colony {
namespace {

constexpr std::array<gameplay::ScriptFunction, 8> functions = {{{"health", 0},
                                                                {"fullHealth", 0},
                                                                {"distance", 0},
                                                                {"hostile", 0},
                                                                {"random", 1},
                                                                {"hurt", 1},
                                                                {"heal", 1},
                                                                {"stun", 1}}};

constexpr int strongestEffect = 1000;

class Effect : public gameplay::ScriptHost, Actor {
 public:
  Effect(World& world, Cause cause, UnitId target)
      : Actor(world.stage), world_(world), cause_(cause), target_(target) {}

  std::int32_t call(std::size_t function, std::span<const std::int32_t> arguments) override {
    const Unit& target = world_.units.get(target_);
    const std::string_view name = functions[function].name;
    if (name == "health") return target.health;
    if (name == "fullHealth") return world_.kindOf(target).health;
    if (name == "distance") return distance(cause_.at, world_.cellOf(target_));
    if (name == "hostile") return target.owner != cause_.seat ? 1 : 0;
    if (name == "hurt") return affect(Topic::Attacked, arguments[0]);
    if (name == "heal") return affect(Topic::Healed, arguments[0]);
    if (name == "stun") return affect(Topic::Stunned, arguments[0]);
    return static_cast<std::int32_t>(random().below(std::max(arguments[0], 0)));
  }

 private:
  std::int32_t affect(Topic topic, std::int32_t wanted) {
    const auto amount = static_cast<std::uint16_t>(std::clamp(wanted, 0, strongestEffect));
    if (amount > 0) send({topic, cause_.seat, amount, target_.value, cause_.unit});
    return amount;
  }

  World& world_;
  Cause cause_;
  UnitId target_;
};

}  // namespace

gameplay::Script compileEffect(std::string_view source) {
  return gameplay::Script::compile(source, functions);
}

void runEffect(World& world, const gameplay::Script& script, Cause cause, UnitId target) {
  Effect effect(world, cause, target);
  if (!script.run(effect, world.rules.scriptBudget)) {
    world.stage.announce({Deed::Overran, cause.seat, cause.at});
  }
}

}  // namespace replay::colony
