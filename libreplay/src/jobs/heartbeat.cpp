#include "jobs/heartbeat.h"

#include "hosts/model_finder.h"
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
  WatchedModel(std::unique_ptr<Model> model, Heartbeat& heartbeat)
      : ModelWrapper(std::move(model)), heartbeat_(heartbeat) {
    if (model_.lookahead() > 0) flags_ |= Heartbeat::TimesItself;
  }
  WatchedModel(const WatchedModel&) = delete;
  WatchedModel& operator=(const WatchedModel&) = delete;
  ~WatchedModel() override {
    const Beat beat(heartbeat_, flags_);
    owned_.reset();
  }

  [[nodiscard]] ModelInfo info() const override { return watch()->info(); }
  void start(std::uint64_t seed, std::string_view config) override {
    watch(Heartbeat::Starting)->start(seed, config);
  }
  void step(const StepInput& input, StepOutput& output) override {
    heartbeat_.tickPlusOne.store(input.tick.value + 1, Heartbeat::relaxed);
    watch(Heartbeat::Stepping)->step(input, output);
  }
  std::uint64_t hash() override { return watch(Heartbeat::Stepping)->hash(); }
  std::optional<Bytes> saveIn(Buffer& spare) override { return watch()->saveIn(spare); }
  bool load(Bytes save) override { return watch()->load(save); }
  std::optional<Bytes> viewIn(Buffer& spare) override { return watch()->viewIn(spare); }
  std::optional<Bytes> describedState() override { return watch()->describedState(); }
  std::optional<Picture> drawPicture() override { return watch()->drawPicture(); }
  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    return watch()->call(name, arguments);
  }
  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    auto player = watch()->createAi(options);
    return player ? std::make_unique<WatchedAi>(*this, std::move(player)) : nullptr;
  }
  [[nodiscard]] std::size_t lookahead() const override { return model_.lookahead(); }
  void expect(std::span<const StepInput> steps) override { model_.expect(steps); }

 private:
  struct WatchedAi final : Ai {
    WatchedAi(const WatchedModel& owner, std::unique_ptr<Ai> own)
        : model(owner), player(std::move(own)) {}
    void propose(Tick tick, std::vector<Buffer>& payloads) override {
      const Beat beat(model.heartbeat_, model.flags_ | Heartbeat::Stepping);
      player->propose(tick, payloads);
    }

    const WatchedModel& model;
    std::unique_ptr<Ai> player;
  };

  struct WatchedCall {
    Model* operator->() const { return &model; }

    Beat beat;
    Model& model;
  };
  /// In `watch()->save()`, the heartbeat shows the call until it has returned.
  [[nodiscard]] WatchedCall watch(std::uint64_t flags = 0) const {
    return {{heartbeat_, flags_ | flags}, model_};
  }

  Heartbeat& heartbeat_;
  std::uint64_t flags_ = Heartbeat::Running;
};

}  // namespace

ModelFactory watched(ModelFactory factory, Heartbeat& heartbeat) {
  factory.create = [plain = factory, &heartbeat] {
    const std::uint64_t launch =
        runsInOwnProcess(plain.name) ? Heartbeat::Launching | Heartbeat::TimesItself : 0;
    const Beat beat(heartbeat, Heartbeat::Running | Heartbeat::Starting | launch);
    return std::make_unique<WatchedModel>(plain.create(), heartbeat);
  };
  return factory;
}

}  // namespace replay
