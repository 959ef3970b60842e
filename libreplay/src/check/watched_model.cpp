#include "check/watched_model.h"

#include <kj/exception.h>

#include "check/packing.h"
#include "sim/states.h"

namespace replay {
namespace {

class WatchedModel final : public Model {
 public:
  WatchedModel(const ModelFactory& factory, Pulse& pulse) : pulse_(pulse) {
    watch(MayRefuse, [&] { model_ = factory.create(); });
    // A model that takes ticks in batches times them itself, and knows which one hangs.
    timed_ = model_->lookahead() == 0;
  }
  WatchedModel(const WatchedModel&) = delete;
  WatchedModel& operator=(const WatchedModel&) = delete;
  ~WatchedModel() override {
    const Timing timing(*this);
    model_.reset();
  }

  [[nodiscard]] ModelInfo info() const override { return model_->info(); }
  void start(std::uint64_t seed, std::string_view config) override {
    watch(MayRefuse, [&] { model_->start(seed, config); });
  }
  void step(const StepInput& input, StepOutput& output) override {
    pulse_.reach(input.tick);
    watch(MustWork, [&] { model_->step(input, output); });
  }
  std::uint64_t hash() override {
    return watch(MustWork, [&] { return model_->hash(); });
  }
  std::optional<Buffer> save() override {
    return watch(MustWork, [&] { return model_->save(); });
  }
  bool load(Bytes save) override {
    return watch(MayRefuse, [&] { return model_->load(save); });
  }
  std::optional<Buffer> view() override {
    return watch(MustWork, [&] { return model_->view(); });
  }
  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    return watch(MayRefuse, [&] { return model_->createAi(options); });
  }
  [[nodiscard]] std::size_t lookahead() const override { return model_->lookahead(); }
  void expect(std::span<const StepInput> steps) override { model_->expect(steps); }

 private:
  enum Call { MustWork, MayRefuse };

  class Timing {
   public:
    explicit Timing(WatchedModel& model) : pulse_(model.pulse_) {
      if (model.timed_) pulse_.enter();
    }
    Timing(const Timing&) = delete;
    Timing& operator=(const Timing&) = delete;
    ~Timing() { pulse_.leave(); }

   private:
    Pulse& pulse_;
  };

  [[noreturn]] static void threw(const char* what) {
    throw Error(ErrorCode::Crashed, std::string("the model threw: ") + what);
  }

  template <typename Function>
  std::invoke_result_t<Function> watch(Call call, Function function) try {
    const Timing timing(*this);
    return function();
  } catch (const Error& error) {
    // A limit is ours, and no fault of the game.
    const bool keepsCode = error.code() == ErrorCode::Timeout || error.code() == ErrorCode::Limit;
    if (call == MayRefuse || keepsCode) throw;
    throw Error(ErrorCode::Crashed, error.what());
  } catch (const std::exception& exception) {
    threw(exception.what());
  } catch (const kj::Exception& exception) {
    threw(exception.getDescription().cStr());
  }

  Pulse& pulse_;
  bool timed_ = true;
  std::unique_ptr<Model> model_;
};

}  // namespace

auto partsOf(Is<ModelFacts> auto& it) {
  return std::tie(it.info.name, it.info.version, it.info.content, it.info.tickRate,
                  it.info.commandSchema, it.info.stateSchema, it.saves, it.hasOwnView);
}

std::unique_ptr<Model> createWatched(const ModelFactory& factory, Pulse& pulse) {
  return std::make_unique<WatchedModel>(factory, pulse);
}

ModelFacts factsOf(const ModelFactory& factory, std::chrono::milliseconds timeout,
                   const Header* header) {
  const Outcome outcome = runIsolated({.timeout = timeout}, [&](Pulse& pulse) {
    const auto model = createWatched(factory, pulse);
    if (header == nullptr) return pack(ModelFacts{model->info()});
    startModel(*model, *header);
    const std::optional<Buffer> save = model->save();
    return pack(ModelFacts{model->info(), save && model->load(*save), model->view().has_value()});
  });
  if (outcome.error) throw outcome.error->at(factory.name);
  return unpack<ModelFacts>(outcome.bytes);
}

}  // namespace replay
