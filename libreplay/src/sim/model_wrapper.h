#pragma once

#include "core/owned_state.h"
#include "replay/model.h"

namespace replay {

/// The base of every model that changes some calls to another model, and passes on the rest.
///
/// It does not pass on lookahead() and expect(), since nothing else may be called between announced
/// steps. A wrapper that adds no calls of its own may pass those on too.
class ModelWrapper : public Model {
 public:
  explicit ModelWrapper(std::unique_ptr<Model> model) : owned_(std::move(model)), model_(*owned_) {}
  /// Borrows `model`.
  explicit ModelWrapper(Model& model) : model_(model) {}

  [[nodiscard]] ModelInfo info() const override { return model_.info(); }
  void start(std::uint64_t seed, std::string_view config) override { model_.start(seed, config); }
  void step(const StepInput& input, StepOutput& output) override { model_.step(input, output); }
  std::uint64_t hash() override { return model_.hash(); }
  bool load(Bytes save) override { return model_.load(save); }
  std::optional<Bytes> saveIn(Buffer& spare) override { return model_.saveIn(spare); }
  std::optional<Bytes> viewIn(Buffer& spare) override { return model_.viewIn(spare); }
  std::optional<Bytes> describedState() override { return model_.describedState(); }
  /// These two go through saveIn() and viewIn(), so that a wrapper has one call to change.
  std::optional<Buffer> save() final { return ownedState(*this, &Model::saveIn); }
  std::optional<Buffer> view() final { return ownedState(*this, &Model::viewIn); }
  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    return model_.createAi(options);
  }
  [[nodiscard]] bool loadsExactly() const override { return model_.loadsExactly(); }
  std::optional<Picture> drawPicture() override { return model_.drawPicture(); }
  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    return model_.call(name, arguments);
  }

 protected:
  std::unique_ptr<Model> owned_;  // Null if the model is borrowed.
  Model& model_;
};

}  // namespace replay
