#pragma once

#include "replay/model.h"

namespace replay {

/// The base of a model that changes some calls to another model, and passes on the rest. It takes
/// no batches of ticks unless a derived class passes those on too.
class ModelWrapper : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override { return model_->info(); }
  void start(std::uint64_t seed, std::string_view config) override { model_->start(seed, config); }
  std::uint64_t hash() override { return model_->hash(); }
  std::optional<Buffer> save() override { return model_->save(); }
  bool load(Bytes save) override { return model_->load(save); }
  std::optional<Buffer> view() override { return model_->view(); }
  std::optional<Picture> drawPicture() override { return model_->drawPicture(); }
  [[nodiscard]] bool loadsExactly() const override { return model_->loadsExactly(); }

 protected:
  explicit ModelWrapper(std::unique_ptr<Model> model) : model_(std::move(model)) {}

  std::unique_ptr<Model> model_;
};

}  // namespace replay
