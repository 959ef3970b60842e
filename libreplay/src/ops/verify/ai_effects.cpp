#include "ops/verify/ai_effects.h"

#include "core/bookkeeping.h"
#include "record/recipe.h"
#include "sim/model_wrapper.h"
#include "verify/verifier.h"

namespace replay {
namespace {

class WithThinkingAis final : public ModelWrapper {
 public:
  WithThinkingAis(std::unique_ptr<Model> model, std::vector<AiOptions> seats)
      : ModelWrapper(std::move(model)), seats_(std::move(seats)) {}

  void step(const StepInput& input, StepOutput& output) override {
    if (!players_) players_.emplace(model_, seats_);
    players_->propose(input.tick, [](std::size_t /*seat*/, Bytes /*payload*/) {});
    model_.step(input, output);
  }

 private:
  std::vector<AiOptions> seats_;
  std::optional<AiPlayers> players_;
};

/// Only a game that AIs played alone has a recipe. In any other, their names tell their number.
AiLineup lineupOf(RecordReader& reader) {
  AiLineup named{.count = AiLineup::countIn(reader.header().sources)};
  while (const TickRecord* record = reader.next()) {
    for (const Attachment& attachment : record->attachments) {
      if (attachment.name == bookkeeping::recipe) return Recipe::parse(attachment.data).lineup;
    }
  }
  return named;
}

}  // namespace

void explainByAis(CheckResult& diverged, const std::function<std::unique_ptr<RecordReader>()>& open,
                  const ModelFactory& game, const PlaybackOptions& options) {
  if (diverged.verdict != Verdict::Diverged || !diverged.failingTick ||
      diverged.divergence > Divergence::KeyframeOnly || options.rollbacks != Rollbacks::None) {
    return;
  }
  const auto reader = open();
  std::vector<AiOptions> seats = lineupOf(*open()).options(reader->header().seed);
  if (seats.empty()) return;
  WithThinkingAis model(game.create(), std::move(seats));
  const auto stop = [](const CheckResult& /*soFar*/, Simulation& /*simulation*/) { return false; };
  const CheckResult other = verifyOnce(*reader, model, {options}, {.onDivergence = stop});
  if (!foundNoFault(other.verdict) && other.failingTick <= diverged.failingTick) return;
  diverged.divergence = Divergence::ByAi;
  addContext(diverged, "an AI changes the game's state");
  diverged.notes.emplace_back(
      "The game agrees with the recording there only if its AIs propose commands on the way. Let "
      "them only read the state, and give each a random generator of its own; then record anew.");
}

}  // namespace replay
