#include "cli/recording/ai_feed.h"

#include "replay/error.h"

namespace replay::cli {

void AiChoice::declare(Arguments& arguments) {
  arguments.number("--ai", count, 0, 1000, "How many AI players (default: 1 without a script)");
  arguments.list("--ai-style", "NAME", styles, "How they play; repeat it to mix styles");
  arguments.list("--ai-for", "SOURCE", seats, "Let an AI take this player's seat");
}

AiFeed::AiFeed(Model& model, std::uint64_t seed, const AiChoice& choice, std::size_t defaultCount) {
  const std::size_t count = choice.count.value_or(choice.seats.empty() ? defaultCount : 0);
  for (std::size_t number = 1; number <= count; ++number) {
    sources_.push_back("ai" + std::to_string(number));
  }
  sources_.insert(sources_.end(), choice.seats.begin(), choice.seats.end());
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const std::string style =
        choice.styles.empty() ? "" : choice.styles[index % choice.styles.size()];
    auto player = model.createAi({sources_[index], style, seed + index});
    if (player != nullptr) {
      players_.push_back(std::move(player));
    } else if (choice.count || !choice.seats.empty()) {
      throw Error(ErrorCode::BadInput,
                  "the model has no AI; leave out --ai, and give it commands with --script");
    } else {
      sources_.resize(index);
    }
  }
}

void AiFeed::beforeTick(Recorder& recorder, std::optional<std::uint32_t>& /*microseconds*/) {
  for (std::size_t index = 0; index < players_.size(); ++index) {
    proposals_.clear();
    players_[index]->propose(recorder.nextTick(), proposals_);
    if (proposals_.empty()) continue;
    const SourceId source = recorder.source(sources_[index]);
    for (const Buffer& payload : proposals_) recorder.add(source, payload);
  }
}

}  // namespace replay::cli
