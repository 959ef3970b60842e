#include "jobs/heartbeat.h"

#include "abi/thrown.h"
#include "hosts/model_finder.h"
#include "os/stacks.h"
#include "sim/model_wrapper.h"

namespace replay {
namespace {

/// Shows a call in the heartbeat for as long as it lives.
class Beat {
 public:
  Beat(Heartbeat& heartbeat, std::uint64_t flags) : heartbeat_(heartbeat) { heartbeat.set(flags); }
  Beat(const Beat&) = delete;
  Beat& operator=(const Beat&) = delete;
  ~Beat() { heartbeat_.set(0); }

 private:
  Heartbeat& heartbeat_;
};

class WatchedModel final : public ModelWrapper {
 public:
  WatchedModel(std::unique_ptr<Model> model, Heartbeat& heartbeat,
               std::function<void(Failure&)> complete)
      : ModelWrapper(std::move(model)), heartbeat_(heartbeat), complete_(std::move(complete)) {
    if (model_.lookahead() > 0) flags_ |= Heartbeat::TimesItself;
  }
  WatchedModel(const WatchedModel&) = delete;
  WatchedModel& operator=(const WatchedModel&) = delete;
  ~WatchedModel() override {
    const Beat beat(heartbeat_, flags_);
    owned_.reset();
  }

  [[nodiscard]] ModelInfo info() const override {
    return watch([&] { return model_.info(); });
  }
  void start(std::uint64_t seed, std::string_view config) override {
    watch([&] { model_.start(seed, config); }, Heartbeat::Starting);
  }
  void step(const StepInput& input, StepOutput& output) override {
    heartbeat_.tickPlusOne.store(input.tick.value + 1, Heartbeat::relaxed);
    watch([&] { model_.step(input, output); }, Heartbeat::Stepping);
  }
  std::uint64_t hash() override {
    return watch([&] { return model_.hash(); }, Heartbeat::Stepping);
  }
  std::optional<Bytes> saveIn(Buffer& spare) override {
    return watch([&] { return model_.saveIn(spare); });
  }
  bool load(Bytes save) override {
    return watch([&] { return model_.load(save); });
  }
  std::optional<Bytes> viewIn(Buffer& spare) override {
    return watch([&] { return model_.viewIn(spare); });
  }
  std::optional<Bytes> describedState() override {
    return watch([&] { return model_.describedState(); });
  }
  std::optional<Picture> drawPicture() override {
    return watch([&] { return model_.drawPicture(); });
  }
  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    return watch([&] { return model_.call(name, arguments); });
  }
  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    auto player = watch([&] { return model_.createAi(options); });
    return player ? std::make_unique<WatchedAi>(*this, std::move(player)) : nullptr;
  }
  [[nodiscard]] std::size_t lookahead() const override { return model_.lookahead(); }
  void expect(std::span<const StepInput> steps) override { model_.expect(steps); }

 private:
  struct WatchedAi final : Ai {
    WatchedAi(const WatchedModel& owner, std::unique_ptr<Ai> own)
        : model(owner), player(std::move(own)) {}
    void propose(Tick tick, std::vector<Buffer>& payloads) override {
      model.watch([&] { player->propose(tick, payloads); }, Heartbeat::Stepping);
    }

    const WatchedModel& model;
    std::unique_ptr<Ai> player;
  };

  template <typename Call>
  std::invoke_result_t<Call> watch(const Call& call, std::uint64_t flags = 0) const try {
    const Beat beat(heartbeat_, flags_ | flags);
    return os::callGame(call);
  } catch (...) {
    rethrowCompleted(flags);
  }

  [[noreturn]] void rethrowCompleted(std::uint64_t flags) const {
    if (!complete_ || (flags_ & Heartbeat::TimesItself) != 0) throw;
    Problem problem = caughtFromGame();
    // Outside a tick, any other error is a refusal.
    if (problem.code != ErrorCode::Crashed && (flags & Heartbeat::Stepping) == 0) throw;
    complete_(problem.failure);
    throw Error(std::move(problem));
  }

  Heartbeat& heartbeat_;
  std::function<void(Failure&)> complete_;
  std::uint64_t flags_ = Heartbeat::Running;
};

}  // namespace

ModelFactory watched(ModelFactory factory, Heartbeat& heartbeat,
                     std::function<void(Failure&)> complete) {
  factory.create = [plain = factory, &heartbeat, complete = std::move(complete)] {
    const std::uint64_t launch =
        runsInOwnProcess(plain.name) ? Heartbeat::Launching | Heartbeat::TimesItself : 0;
    const Beat beat(heartbeat, Heartbeat::Running | Heartbeat::Starting | launch);
    return std::make_unique<WatchedModel>(plain.create(), heartbeat, complete);
  };
  return factory;
}

}  // namespace replay
