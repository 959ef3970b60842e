#include "cli/recording/ai_feed.h"

#include "replay/error.h"
#include "suite/recipe.h"

namespace replay::cli {

void AiChoice::declare(Arguments& arguments) {
  arguments.number("--ai", count, 0, 1000, "How many AI players (default: 1 without a script)");
  arguments.list("--ai-style", "NAME", styles, "How they play; repeat it to mix styles");
  arguments.list("--ai-for", "SOURCE", seats, "Let an AI take this player's seat");
}

AiFeed::AiFeed(Model& model, const Header& header, const AiChoice& choice, std::size_t defaultCount)
    : players_(model, header,
               {choice.count.value_or(choice.seats.empty() ? defaultCount : 0), choice.styles,
                choice.seats}) {
  if (sources().size() < choice.count.value_or(0) + choice.seats.size()) {
    throw Error(ErrorCode::BadInput,
                "the model has no AI; leave out --ai, and give it commands with --script");
  }
  if (sources().size() < choice.styles.size()) {
    throw Error(ErrorCode::BadInput, "no AI would play --ai-style " +
                                         choice.styles[sources().size()] +
                                         "; raise --ai, or leave that style out");
  }
}

void AiFeed::afterLastTick(Recorder& recorder) {
  if (playsAloneWith && !sources().empty()) recorder.attach(recipeOf(players_, *playsAloneWith));
}

}  // namespace replay::cli
