#include "sim/load_check.h"

#include <fmt/format.h>

#include "core/error_from.h"
#include "os/process.h"

namespace replay {

LoadCheck::LoadCheck(const Header& header, const RecorderOptions& options)
    : options_(options),
      seed_(header.seed),
      config_(header.config),
      halfSpan_(std::max<std::int64_t>(options.keepLastTicks / 2, 1)),
      saveAt_(halfSpan_) {}

void LoadCheck::afterStep(Model& model, const TickRecord& tick,
                          std::span<const std::string> sources) {
  const std::int64_t sinceSave = ++played_ - saveAt_;
  const std::int64_t length = std::min<std::int64_t>(halfSpan_, 600);
  // A forked copy plays beside the game, so its answer is not awaited at once.
  const std::int64_t patience = options_.createTwin ? 0 : options_.keepLastTicks / 4;
  if (save_) ticks_.emplace_back(tick);
  // A state that the game cannot give proves nothing about its load.
  if (sinceSave == 0) errorFrom([&] { save_ = model.save(); });
  if (sinceSave == length && save_) {
    std::uint64_t expected = 0;
    if (!errorFrom([&] { expected = model.hash(); })) check(model, expected, sources);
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

void LoadCheck::restart() {
  played_ = 0;
  saveAt_ = halfSpan_;
  save_.reset();
  ticks_.clear();
}

void LoadCheck::check(Model& model, std::uint64_t expected, std::span<const std::string> sources) {
  if (options_.createTwin) {
    const std::unique_ptr<Model> twin = options_.createTwin();
    twin->start(seed_, config_);
    playAgain(*twin, expected, sources);
  } else {
    answer_ = os::startInForkedCopy(options_.fork, [&] {
      // A failure to start proves nothing, since the copy lacks the game's open files.
      model.start(seed_, config_);
      const std::optional<Error> error = errorFrom([&] { playAgain(model, expected, sources); });
      return std::string(error ? error->what() : "");
    });
  }
}

void LoadCheck::playAgain(Model& copy, std::uint64_t expected,
                          std::span<const std::string> sources) {
  StepOutput output;
  bool isExact = false;
  const std::optional<Error> error = errorFrom([&] {
    if (!copy.load(*save_)) return;
    for (TickBuffer& tick : ticks_) {
      output.clear();
      copy.step({tick.tick, tick.record().commands, sources, tick.microseconds}, output);
    }
    isExact = copy.hash() == expected;
  });
  if (isExact) return;
  throw Error(ErrorCode::Unsupported,
              fmt::format("the game does not go on exactly from its save of tick {}",
                          ticks_.front().tick.value - 1) +
                  (error ? " (" + error->message() + ")" : Message()) +
                  ", so the recording ends here; run `replay synctest` on it to see what the load "
                  "misses, or keep the whole recording");
}

}  // namespace replay
