#include "colony/ai.h"

#include <fmt/format.h>

#include "colony/ai_moves.h"
#include "core/text.h"
#include "replay/capnp.h"
#include "replay/error.h"

namespace replay::colony {
namespace {

constexpr std::array<std::string_view, 3> styleNames = {"builder", "aggressive", "restless"};

/// How often a style acts, and how many moves it then tries.
struct Tempo {
  std::uint32_t oneTickIn;
  int mostTries;
};
constexpr std::array<Tempo, 3> tempos = {{{4, 1}, {4, 1}, {1, 40}}};

struct Habit {
  bool (Moves::*move)(Moves::Out);
  std::array<std::uint32_t, 3> weights;  ///< By style.
};

constexpr std::array<Habit, 17> habits = {{
    {&Moves::move, {6, 4, 2400}},
    {&Moves::march, {1, 4, 900}},
    {&Moves::haul, {20, 8, 1600}},
    {&Moves::cancel, {1, 1, 700}},
    {&Moves::build, {40, 12, 1600}},
    {&Moves::fortify, {20, 4, 500}},
    {&Moves::batch, {2, 1, 500}},
    {&Moves::demolish, {3, 1, 900}},
    {&Moves::undo, {2, 1, 700}},
    {&Moves::redo, {6, 3, 900}},
    {&Moves::defend, {8, 24, 400}},
    {&Moves::invade, {0, 3, 300}},
    {&Moves::cast, {4, 24, 600}},
    {&Moves::recruit, {1, 16, 200}},
    {&Moves::save, {0, 0, 2}},
    {&Moves::load, {0, 0, 1}},
    {&Moves::chat, {1, 1, 400}},
}};

class ColonyAi : public Ai {
 public:
  ColonyAi(const ColonyModel& model, const AiOptions& options, std::size_t style)
      : model_(model),
        source_(options.source),
        style_(style),
        moves_(gameplay::hashOfBytes(asBytes(options.source), options.seed)) {
    for (const Habit& habit : habits) totalWeight_ += habit.weights[style];
  }

  void propose(Tick /*tick*/, std::vector<Buffer>& payloads) override {
    const Tempo tempo = tempos[style_];
    if (!moves_.random.oneIn(tempo.oneTickIn) || !moves_.survey(model_, source_)) return;
    for (int tries = moves_.random.between(1, tempo.mostTries); tries > 0; --tries) {
      // The builder zeroes what it used of the scratch space, as the next one needs.
      capnp::MallocMessageBuilder message(kj::arrayPtr(scratch_.data(), scratch_.size()));
      if ((moves_.*drawHabit().move)(message.initRoot<schema::Command>())) {
        payloads.push_back(encode(message));
      }
    }
  }

 private:
  const Habit& drawHabit() {
    std::uint32_t draw = moves_.random.below(totalWeight_);
    const Habit* habit = habits.data();
    for (; draw >= habit->weights[style_]; ++habit) draw -= habit->weights[style_];
    return *habit;
  }

  const ColonyModel& model_;
  std::string source_;
  std::size_t style_;
  std::uint32_t totalWeight_ = 0;
  Moves moves_;
  std::array<capnp::word, 64> scratch_{};
};

}  // namespace

std::unique_ptr<Ai> makeAi(const ColonyModel& model, const AiOptions& options) {
  const auto* style =
      options.style.empty() ? styleNames.begin() : std::ranges::find(styleNames, options.style);
  if (style == styleNames.end()) {
    throw Error(ErrorCode::BadInput,
                fmt::format("the colony has no AI style \"{}\"; {}", printable(options.style),
                            suggestName(options.style, styleNames)));
  }
  return std::make_unique<ColonyAi>(model, options, style - styleNames.begin());
}

}  // namespace replay::colony
