#include "sim/load_check.h"

#include <fmt/format.h>

#include "core/compare.h"
#include "core/error_from.h"
#include "os/process.h"
#include "sim/states.h"

namespace replay {

LoadCheck::LoadCheck(const Header& header, const RecorderOptions& options)
    : options_(options),
      stateSchema_(header.model.stateSchema),
      seed_(header.seed),
      config_(header.config),
      halfSpan_(std::max<std::int64_t>(options.keepLastTicks / 2, 1)),
      next_(header.firstTick),
      saveAt_(halfSpan_) {}

void LoadCheck::afterStep(Model& model, const TickRecord& tick, const StepOutput& output,
                          std::span<const std::string> sources) {
  next_ = tick.tick + 1;
  const std::int64_t sinceSave = ++played_ - saveAt_;
  const std::int64_t length = std::min<std::int64_t>(halfSpan_, 600);
  // A forked copy plays beside the game, so its answer is not awaited at once.
  const std::int64_t patience = options_.createTwin ? 0 : options_.keepLastTicks / 4;
  if (save_) ticks_.emplace_back(tick);
  // A state that the game cannot give proves nothing about its load.
  if (sinceSave == 0) errorFrom([&] { save_ = model.save(); });
  if (sinceSave == length && save_) {
    Outcome expected;
    if (!errorFrom([&] { expected = Outcome::of(model, output); })) check(model, expected, sources);
    save_.reset();
    ticks_.clear();
  }
  if (sinceSave < length + patience) return;

  saveAt_ = 2 * played_;
  std::string problem;
  while (answer_.isOpen()) {
    os::waitForAny(std::array{answer_.readyToReceive()}, std::chrono::seconds(1));
    answer_.receive(problem);
  }
  if (!problem.empty()) throw Error(ErrorCode::Unsupported, problem);
}

void LoadCheck::missTick() {
  if (!save_) return;
  saveAt_ = played_ + 1;
  save_.reset();
  ticks_.clear();
}

void LoadCheck::rewind(Tick next) {
  if (next >= next_) return;
  played_ -= std::exchange(next_, next) - next;
  std::erase_if(ticks_, [&](const TickBuffer& each) { return each.tick >= next; });
  if (played_ < saveAt_) save_.reset();
}

LoadCheck::Outcome LoadCheck::Outcome::of(Model& model, const StepOutput& output) {
  // A binding's game adds its channels to `output` as it is hashed.
  Outcome outcome{model.hash(), viewOf(model)};
  for (const ChannelHash& each : output.hashes) outcome.channels[each.channel] = each.value;
  return outcome;
}

void LoadCheck::check(Model& model, const Outcome& expected, std::span<const std::string> sources) {
  const auto faultOf = [&](Model& copy) -> std::optional<Error> {
    const std::optional<Error> startError = errorFrom([&] { copy.start(seed_, config_); });
    bool isExact = false;
    const auto error = errorFrom([&] { isExact = playsAgainTo(expected, copy, sources); });
    // A forked copy lacks the game's open files. If it can neither start nor play, that is why.
    if (isExact || (startError && error && !options_.createTwin)) return std::nullopt;
    return refusal(startError ? startError : error);
  };
  if (options_.createTwin) {
    if (const std::optional<Error> fault = faultOf(*options_.createTwin())) throw Error(*fault);
    return;
  }
  answer_ = os::startInForkedCopy(options_.fork, [&] {
    const std::optional<Error> fault = faultOf(model);
    return std::string(fault ? fault->what() : "");
  });
}

bool LoadCheck::playsAgainTo(const Outcome& expected, Model& copy,
                             std::span<const std::string> sources) {
  if (!copy.load(*save_)) return false;
  StepOutput output;
  for (TickBuffer& tick : ticks_) {
    output.clear();
    copy.step({tick.tick, tick.record().commands, sources, tick.microseconds}, output);
  }
  const Outcome found = Outcome::of(copy, output);
  if (found.hash != expected.hash || found.channels != expected.channels) return false;
  return found.view == expected.view ||
         (found.view && expected.view &&
          compareValues({stateSchema_, *expected.view}, {stateSchema_, *found.view}).empty());
}

Error LoadCheck::refusal(const std::optional<Error>& cause) const {
  const bool isJson = stateSchema_.encoding() == Schema::Encoding::Json;
  return {ErrorCode::Unsupported,
          fmt::format("the game does not go on exactly from its save of tick {}",
                      ticks_.front().tick.value - 1) +
              (cause ? " (" + cause->message() + ")" : Message()) +
              ", so the recording ends here; run `replay synctest` on it to see what the load "
              "misses, or keep the whole recording" +
              (isJson ? ". JSON gives keys back as strings, and tuples as lists" : "")};
}

}  // namespace replay
