#include "fuzz/game_data.h"

#include "colony/colony.h"
#include "colony/rules.h"
#include "core/endian.h"
#include "fuzz/targets.h"
#include "gameplay/script.h"
#include "replay/error.h"

namespace replay::fuzz {
namespace {

/// Returns whether the colony's invariants held.
bool play(Model& model, int ticks) {
  const std::vector<std::string> sources = {"ai1"};
  const auto player = model.createAi({sources[0], "restless"});
  bool isSound = true;
  for (Tick tick; tick.value < ticks; ++tick) {
    std::vector<Buffer> payloads;
    player->propose(tick, payloads);
    std::vector<Command> commands;
    commands.reserve(payloads.size());
    for (const Buffer& payload : payloads) commands.push_back({0, payload});
    StepOutput output;
    model.step({tick, commands, sources}, output);
    isSound = isSound && output.brokenInvariant.empty();
  }
  return isSound;
}

void requireSaveToResume(Model& model) try {
  const std::uint64_t hash = model.hash();
  require(model.load(model.save().value_or(Buffer())) && model.hash() == hash,
          "a save resumes the state that it was made of");
} catch (const Error& error) {
  require(false, std::string("a game's own save loads: ") + error.what());
}

class SummingHost final : public gameplay::ScriptHost {
 public:
  std::int32_t call(std::size_t /*function*/, std::span<const std::int32_t> arguments) override {
    for (const std::int32_t argument : arguments) sum_ += static_cast<std::uint32_t>(argument);
    return static_cast<std::int32_t>(sum_);
  }

 private:
  std::uint32_t sum_ = 0;
};

std::vector<gameplay::Instruction> asBytecode(Bytes bytes) {
  constexpr std::size_t instructionBytes = 5;
  std::vector<gameplay::Instruction> code;
  for (; bytes.size() >= instructionBytes; bytes = bytes.subspan(instructionBytes)) {
    code.push_back({static_cast<gameplay::Op>(bytes[0]), loadLittle<std::int32_t>(&bytes[1])});
  }
  return code;
}

}  // namespace

void refuseLargeColony(std::string_view config) {
  if (colony::Rules(config).workers > 50) {
    throw Error(ErrorCode::Limit, "it is too large to be worth the time");
  }
}

void playFromSave(Bytes save) {
  static const auto model = colony::factory().create();
  model->start(1, R"({"workers": 3, "raidEvery": 30})");
  require(model->load(toBuffer(save)), "the colony can load");
  requireSaveToResume(*model);
  play(*model, 25);
}

void playByRules(Bytes rules) {
  refuseLargeColony(asText(rules));
  const auto model = colony::factory().create();
  model->start(1, asText(rules));
  require(play(*model, 45), "the invariants hold under any rules");
  requireSaveToResume(*model);
}

void runScript(Bytes input) {
  using gameplay::Script;
  static constexpr gameplay::ScriptFunction functions[] = {{"health", 0}, {"hurt", 1}, {"mix", 3}};
  const Script script = input.empty() || input[0] != 0
                            ? Script::compile(asText(input), functions)
                            : Script(asBytecode(input.subspan(1)), functions);
  SummingHost host;
  script.run(host, 1000);
}

}  // namespace replay::fuzz
