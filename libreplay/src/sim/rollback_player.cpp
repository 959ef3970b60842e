#include "sim/rollback_player.h"

#include <algorithm>

#include "container/scratch_bytes.h"
#include "replay/error.h"

namespace replay {
namespace {

/// Element n says whether a load needs the state that the first n steps leave.
std::vector<bool> savesNeededBy(const DiscardedPlays& plays, Tick tick) {
  std::vector<bool> isNeeded(plays.steps.size() + 1);
  std::vector<std::size_t> reachedAfter = {0};  // By distance from the tick.
  for (std::size_t index = 0; index < plays.steps.size(); ++index) {
    const DiscardedPlays::Step& step = plays.steps[index];
    reachedAfter.resize(step.tick - tick + 1);
    if (step.isLoad) {
      isNeeded[reachedAfter.back()] = true;
    } else {
      reachedAfter.push_back(index + 1);
    }
  }
  return isNeeded;
}

}  // namespace

bool RollbackPlayer::play(const DiscardedPlays& plays, Tick tick,
                          std::span<const std::string> sources) {
  const Steps steps = plays.steps;
  const std::vector<bool> needsSave = savesNeededBy(plays, tick);
  std::vector<std::size_t> sourceCounts;  // Of each save.
  // A replay's list of sources only grows, so those of the call before are kept.
  const bool hasGained = knownSources_ > 0 && knownSources_ <= sources.size() &&
                         sources_.names()[knownSources_ - 1] == sources[knownSources_ - 1];
  sources_.truncate(hasGained ? knownSources_ : 0);
  for (const std::string& name : sources.subspan(sources_.size())) sources_.add(name);
  knownSources_ = sources.size();
  brokenInvariant.reset();
  for (std::size_t index = 0, end = 0; index < steps.size(); index = end) {
    const auto distance = static_cast<std::size_t>(steps[index].tick - tick);
    if (needsSave[index]) {
      const std::size_t own = index == 0 ? 0 : steps[index - 1].tick - tick + 1;
      saves_.resize(std::max(saves_.size(), own + 1));
      sourceCounts.resize(saves_.size());
      const std::optional<Bytes> save = model_.saveIn(saves_[own]);
      if (!save) return false;
      copyInto(saves_[own], *save);
      sourceCounts[own] = sources_.size();
    }
    end = index + 1;
    if (steps[index].isLoad) {
      if (!load(saves_[distance])) return false;
      sources_.truncate(sourceCounts[distance]);
      continue;
    }
    while (end < steps.size() && !steps[end].isLoad && !needsSave[end] &&
           end - index < model_.lookahead())
      ++end;
    playRun(steps.subspan(index, end - index));
  }
  return true;
}

void RollbackPlayer::playRun(Steps run) {
  ticks_.resize(std::max(ticks_.size(), run.size()));
  std::vector<std::size_t> sourceCounts;
  for (std::size_t index = 0; index < run.size(); ++index) {
    ticks_[index].reset(run[index].tick);
    for (const auto& [source, payload] : run[index].commands)
      ticks_[index].addCommand(idOf(source), payload);
    sourceCounts.push_back(sources_.size());
  }
  inputs_.clear();
  for (std::size_t index = 0; index < run.size(); ++index) {
    inputs_.push_back({run[index].tick, ticks_[index].record().commands,
                       sources_.names().first(sourceCounts[index]), run[index].microseconds});
  }
  if (inputs_.size() > 1) model_.expect(inputs_);
  for (const StepInput& input : inputs_) {
    playing = input.tick;
    output_.clear();
    model_.step(input, output_);
    // A hash that the game updates bit by bit has to survive the load too.
    static_cast<void>(model_.hash());
    if (!brokenInvariant && !output_.brokenInvariant.empty())
      brokenInvariant = {output_.brokenInvariant, input.tick};
  }
  playing.reset();
}

bool RollbackPlayer::load(Bytes save) try {
  const bool hasLoaded = model_.load(save);
  if (!hasLoaded && loads > 0) throw Error(ErrorCode::Crashed, "it declines");
  loads += hasLoaded ? 1 : 0;
  return hasLoaded;
} catch (const Error& error) {
  throw error.at("the model cannot load its own save");
}

SourceId RollbackPlayer::idOf(std::string_view source) {
  const std::optional<SourceId> known = sources_.find(source);
  return known ? *known : sources_.add(std::string(source));
}

}  // namespace replay
