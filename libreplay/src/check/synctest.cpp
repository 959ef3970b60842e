#include "check/synctest.h"

#include <algorithm>
#include <random>
#include <thread>

#include "check/watched_model.h"

namespace replay {
namespace {

/// Leaves dirty holes of many sizes in the heap, in no order, for as long as the result is held.
/// A second run would otherwise tend to get its objects in the order of the first, and zeroed.
std::vector<Buffer> unsettleHeap() {
  constexpr std::size_t largest = 1024;
  constexpr std::size_t eachSize = 48;
  constexpr std::uint8_t dirt = 0xa5;
  std::vector<Buffer> holes;
  std::vector<Buffer> walls;
  for (std::size_t size = 16; size <= largest; size += 16) {
    for (std::size_t count = 0; count < eachSize; ++count) {
      holes.emplace_back(size, dirt);
      walls.emplace_back(size, dirt);
    }
  }
  std::ranges::shuffle(holes, std::minstd_rand());
  return walls;
}

/// A model that is saved and loaded behind its user's back.
class Interrupted : public Model {
 public:
  [[nodiscard]] ModelInfo info() const final { return model_->info(); }
  void start(std::uint64_t seed, std::string_view config) final {
    seed_ = seed;
    config_ = config;
    model_->start(seed, config);
  }
  std::uint64_t hash() final { return model_->hash(); }
  std::optional<Buffer> save() final { return model_->save(); }
  bool load(Bytes save) final { return model_->load(save); }
  std::optional<Buffer> view() final { return model_->view(); }

 protected:
  explicit Interrupted(std::unique_ptr<Model> model) : model_(std::move(model)) {}

  void restart() { model_->start(seed_, config_); }
  void restore(const std::optional<Buffer>& save) try {
    if (!save || !model_->load(*save)) throw Error(ErrorCode::Crashed, "it declines");
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Timeout) throw;
    throw Error(ErrorCode::Crashed, error.what()).at("the model cannot load its own save");
  }

  std::unique_ptr<Model> model_;

 private:
  std::uint64_t seed_ = 0;
  std::string config_;
};

/// Each save is loaded into a new game, where whatever the save leaves out is lost.
class Reloading final : public Interrupted {
 public:
  Reloading(std::unique_ptr<Model> model, std::int64_t interval)
      : Interrupted(std::move(model)), interval_(interval) {}

  void step(const StepInput& input, StepOutput& output) override {
    model_->step(input, output);
    if (++steps_ % interval_ != 0) return;
    const std::optional<Buffer> state = save();
    if (startsQuickly() || steps_ / interval_ % slowStartInterval == 0) timeRestart();
    restore(state);
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// An emulator takes a hundred ticks' time to start, so most of its loads go into the old game.
  static constexpr std::chrono::milliseconds slowStart{20};
  static constexpr int slowStartInterval = 60;
  static constexpr int startsToJudgeBy = 5;

  [[nodiscard]] bool startsQuickly() const {
    return restarts_ < startsToJudgeBy || quickestStart_ < slowStart;
  }
  void timeRestart() {
    const Clock::time_point before = Clock::now();
    restart();
    quickestStart_ = std::min(quickestStart_, Clock::now() - before);
    ++restarts_;
  }

  Clock::duration quickestStart_ = Clock::duration::max();
  std::int64_t restarts_ = 0;
  std::int64_t interval_;
  std::int64_t steps_ = 0;
};

/// Each save is loaded into a game that has gone on, where whatever a load leaves behind shows.
class RollingBack final : public Interrupted {
 public:
  RollingBack(std::unique_ptr<Model> model, std::unique_ptr<RecordReader> future,
              std::int64_t distance)
      : Interrupted(std::move(model)), future_(std::move(future)), distance_(distance) {}

  void step(const StepInput& input, StepOutput& output) override {
    if (steps_++ % distance_ == 0) rehearse();
    model_->step(input, output);
  }

 private:
  void rehearse() {
    const std::optional<Buffer> state = save();
    for (std::int64_t count = 0; count < distance_ && !ended_; ++count) {
      const TickRecord* record = future_->next();
      ended_ = record == nullptr;
      if (ended_) break;
      StepOutput ignored;
      model_->step({record->tick, record->commands, future_->sources(), record->microseconds},
                   ignored);
      // A hash that is kept up to date bit by bit has to survive the load too.
      static_cast<void>(model_->hash());
    }
    restore(state);
  }

  std::unique_ptr<RecordReader> future_;
  std::int64_t distance_;
  std::int64_t steps_ = 0;
  bool ended_ = false;
};

Finding checkFresh(const Subject& subject, const Reference& plain) {
  const std::optional<ModelFactory> hosted = subject.inFreshProcess(plain.model());
  Finding finding = plain.compare(hosted.value_or(plain.model()));
  if (!hosted || finding.verdict != Verdict::Diverged) return finding;
  // The way to another process numbers the sources anew and may respell JSON. If a game sees that,
  // it sees the same each time, whereas what depends on the process differs from one to the next.
  constexpr int comparisons = 4;
  Reference other(subject, *hosted);
  bool agree = other.record().isOk();
  for (int count = 0; count < comparisons && agree; ++count) agree = other.compare(*hosted).isOk();
  return agree ? Finding() : finding;
}

Finding runCheck(SyncCheck check, const Subject& subject, const Reference& plain,
                 const SyncOptions& options) {
  if (check == SyncCheck::Fresh) return checkFresh(subject, plain);
  return plain.compare([&](Pulse& pulse, const Reference::Play& play) {
    if (check == SyncCheck::Twice) {
      const std::vector<Buffer> held = unsettleHeap();
      const auto model = createWatched(plain.model(), pulse);
      if (!play(*model)) play(*model);
    } else if (check == SyncCheck::SaveLoad) {
      Reloading model(createWatched(plain.model(), pulse), options.saveInterval);
      play(model);
    } else {
      RollingBack model(createWatched(plain.model(), pulse), subject.open(), options.rollback);
      play(model);
    }
  });
}

bool canSaveAndLoad(const Subject& subject, const ModelFactory& model) {
  Header header = subject.open()->header();
  header.config = subject.playback.config.value_or(header.config);
  try {
    return factsOf(model, subject.timeout, &header).saves;
  } catch (const Error&) {
    return true;  // It tries and fails, which is for the check to report.
  }
}

}  // namespace

SyncResult syncTest(const Subject& subject, const SyncOptions& options) {
  Reference plain(subject, subject.modelFor(*subject.open()));
  if (Finding failure = plain.record(); !failure.isOk()) return {.finding = std::move(failure)};
  return syncTest(subject, plain, options);
}

SyncResult syncTest(const Subject& subject, const Reference& plain, const SyncOptions& options) {
  using namespace std::chrono;
  // time() lags behind the precise clock by a few milliseconds.
  const auto nextSecond = ceil<seconds>(system_clock::now()) + milliseconds(20);
  SyncResult result{.ticks = plain.ticks()};
  std::optional<bool> saves;
  for (const SyncCheck check : options.checks) {
    if (check >= SyncCheck::SaveLoad && !saves) saves = canSaveAndLoad(subject, plain.model());
    if (check >= SyncCheck::SaveLoad && saves == false) {
      result.skipped.push_back(check);
      continue;
    }
    if (check <= SyncCheck::Fresh && options.outwaitsClock)
      std::this_thread::sleep_until(nextSecond);
    result.finding = runCheck(check, subject, plain, options);
    if (!result.finding.isOk()) {
      result.failed = check;
      break;
    }
    result.passed.push_back(check);
  }
  return result;
}

}  // namespace replay
