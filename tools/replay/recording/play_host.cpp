#include "cli/recording/play_host.h"

#include <fmt/format.h>

#include "os/paths.h"

namespace replay::cli {
namespace {

std::string_view numberOf(std::string_view source) {
  return source.substr(source.find_last_not_of("0123456789") + 1);
}

bool isAi(std::string_view source) {
  return source.starts_with("ai") && source.size() > 2 && numberOf(source) == source.substr(2);
}

/// `game-1.rply` for a new game, or `match-branch-1.rply` in the working folder for a branch.
std::string unusedName(const std::string& original) {
  std::string stem = "game";
  if (!original.empty()) {
    const std::string file = os::isRegularFile(original) ? os::fileNameOf(original) : stem;
    stem = file.substr(0, std::min(file.rfind('.'), file.rfind("-branch-"))) + "-branch";
  }
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}-{}.rply", stem, number);
    if (!os::exists(name)) return name;
  }
}

}  // namespace

bool PlayHost::yieldsToPlayer(std::string_view ai) const {
  const std::string_view own = numberOf(choice_.player);
  return numberOf(ai) == (own.empty() ? "1" : own);
}

std::vector<std::string> PlayHost::aisOfNewGame(bool isDemo) const {
  const std::size_t count = choice_.ais.value_or(isDemo ? 2 : hasAi() ? 1 : 0);
  if (count > 0 && !hasAi()) {
    throw Error(ErrorCode::BadInput, "the model has no AI; leave out --demo and --ai");
  }
  std::vector<std::string> names;
  for (int number = 1; names.size() < count; ++number) {
    std::string name = fmt::format("ai{}", number);
    if (isDemo || !yieldsToPlayer(name)) names.push_back(std::move(name));
  }
  return names;
}

std::pair<std::string, Recorder> PlayHost::record(const Header& header,
                                                  const std::string& original) {
  const bool isChosen = recordings_.empty() && !choice_.output.empty();
  const std::string path = isChosen ? choice_.output : unusedName(original);
  Recorder recorder(path, header, {.overwrite = isChosen && choice_.overwrites});
  recordings_.push_back(path);
  return {path, std::move(recorder)};
}

void PlayHost::seatAis(std::span<const std::string> sources, bool hasPlayer, Tick next) {
  AiChoice seated;
  for (const std::string& source : sources) {
    if (isAi(source) && !(hasPlayer && yieldsToPlayer(source))) seated.seats.push_back(source);
  }
  if (choice_.ais == 0U || !hasAi()) seated.seats.clear();
  ais_.emplace(model_, Header{.model = model_.info(), .seed = seed_ + next.value}, seated, 0);
}

void PlayHost::beforeTick(Recorder& recorder) {
  std::optional<std::uint32_t> microseconds;
  if (ais_) ais_->beforeTick(recorder, microseconds);
}

void PlayHost::afterTick(const Header& header, Tick tick, const StepOutput& output) {
  saves_.write(header, tick, output);
}

}  // namespace replay::cli
