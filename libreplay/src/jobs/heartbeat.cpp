#include "jobs/heartbeat.h"

#include "hosts/model_finder.h"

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

class WatchedModel final : public Model {
 public:
  WatchedModel(const ModelFactory& factory, Heartbeat& heartbeat) : heartbeat_(heartbeat) {
    const std::uint64_t launch =
        runsInOwnProcess(factory.name) ? Heartbeat::Launching | Heartbeat::TimesItself : 0;
    const Beat beat(heartbeat_, flags_ | Heartbeat::Starting | launch);
    model_ = factory.create();
    if (model_->lookahead() > 0) flags_ |= Heartbeat::TimesItself;
  }
  WatchedModel(const WatchedModel&) = delete;
  WatchedModel& operator=(const WatchedModel&) = delete;
  ~WatchedModel() override {
    const Beat beat = longCall();
    model_.reset();
  }

  [[nodiscard]] ModelInfo info() const override {
    const Beat beat = longCall();
    return model_->info();
  }
  void start(std::uint64_t seed, std::string_view config) override {
    const Beat beat(heartbeat_, flags_ | Heartbeat::Starting);
    model_->start(seed, config);
  }
  void step(const StepInput& input, StepOutput& output) override {
    heartbeat_.tickPlusOne.store(input.tick.value + 1, Heartbeat::relaxed);
    const Beat beat = shortCall();
    model_->step(input, output);
  }
  std::uint64_t hash() override {
    const Beat beat = shortCall();
    return model_->hash();
  }
  std::optional<Buffer> save() override {
    const Beat beat = longCall();
    return model_->save();
  }
  bool load(Bytes save) override {
    const Beat beat = longCall();
    return model_->load(save);
  }
  std::optional<Buffer> view() override {
    const Beat beat = longCall();
    return model_->view();
  }
  std::optional<Picture> drawPicture() override {
    const Beat beat = longCall();
    return model_->drawPicture();
  }
  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    const Beat beat = longCall();
    auto player = model_->createAi(options);
    return player ? std::make_unique<WatchedAi>(*this, std::move(player)) : nullptr;
  }
  [[nodiscard]] bool loadsExactly() const override { return model_->loadsExactly(); }
  [[nodiscard]] std::size_t lookahead() const override { return model_->lookahead(); }
  void expect(std::span<const StepInput> steps) override { model_->expect(steps); }

 private:
  struct WatchedAi final : Ai {
    WatchedAi(const WatchedModel& owner, std::unique_ptr<Ai> own)
        : model(owner), player(std::move(own)) {}
    void propose(Tick tick, std::vector<Buffer>& payloads) override {
      const Beat beat = model.shortCall();
      player->propose(tick, payloads);
    }

    const WatchedModel& model;
    std::unique_ptr<Ai> player;
  };

  [[nodiscard]] Beat longCall() const { return {heartbeat_, flags_}; }
  [[nodiscard]] Beat shortCall() const { return {heartbeat_, flags_ | Heartbeat::Stepping}; }

  Heartbeat& heartbeat_;
  std::uint64_t flags_ = Heartbeat::Running;
  std::unique_ptr<Model> model_;
};

}  // namespace

ModelFactory watched(ModelFactory factory, Heartbeat& heartbeat) {
  factory.create = [plain = factory, &heartbeat] {
    return std::make_unique<WatchedModel>(plain, heartbeat);
  };
  return factory;
}

}  // namespace replay
