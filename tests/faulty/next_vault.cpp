#include "replay/capnp.h"
#include "vault.capnp.h"
#include "vault.h"

namespace replay::vault {
namespace {

/// Between two schemas that differ, as JSON, only in the spelling of some names.
Buffer translated(Bytes value, const Schema& from, const Schema& to,
                  std::initializer_list<std::pair<std::string_view, std::string_view>> spellings) {
  std::string json = from.toJson(value);
  for (const auto& [was, now] : spellings) {
    if (const auto at = json.find(was); at != std::string::npos) json.replace(at, was.size(), now);
  }
  return to.fromJson(json);
}

class NextVault final : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override { return next_; }
  void start(std::uint64_t seed, std::string_view config) override { game_->start(seed, config); }
  std::uint64_t hash() override { return game_->hash(); }

  void step(const StepInput& input, StepOutput& output) override {
    std::vector<Buffer> payloads;
    std::vector<Command> commands;
    for (const Command& command : input.commands) {
      payloads.push_back(translated(command.payload, next_.commandSchema, first_.commandSchema,
                                    {{"dismiss", "fire"}, {"guard", "unit"}, {"dark", "black"}}));
      commands.push_back({command.source, payloads.back()});
    }
    game_->step({input.tick, commands, input.sources}, output);
  }

  std::optional<Buffer> save() override {
    return translated(game_->save().value_or(Buffer()), first_.stateSchema, next_.stateSchema,
                      {{"gold", "coins"}});
  }
  bool load(Bytes save) override {
    return game_->load(
        translated(save, next_.stateSchema, first_.stateSchema, {{"coins", "gold"}}));
  }

 private:
  std::unique_ptr<Model> game_ = createVault(Fault::None);
  ModelInfo first_ = game_->info();
  ModelInfo next_{.name = first_.name,
                  .version = "2",
                  .commandSchema = schemaOf<schema::NextCommand>(),
                  .stateSchema = schemaOf<schema::NextState>()};
};

}  // namespace

std::unique_ptr<Model> createNextVault() { return std::make_unique<NextVault>(); }

}  // namespace replay::vault
