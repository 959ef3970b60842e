#pragma once

#include "colony/observers.h"
#include "colony/slots.h"
#include "colony/state_writer.h"
#include "core/game_map.h"
#include "replay/model.h"

namespace replay::colony {

class ColonyModel : public Model, public MapProvider {
 public:
  explicit ColonyModel(std::shared_ptr<gameplay::Log> log);

  [[nodiscard]] ModelInfo info() const override;
  void start(std::uint64_t seed, std::string_view config) override;
  void step(const StepInput& input, StepOutput& output) override;
  [[nodiscard]] std::uint64_t hash() override;
  [[nodiscard]] std::optional<Buffer> save() override;
  [[nodiscard]] std::optional<Bytes> saveIn(Buffer& spare) override;
  /// Leaves the game unchanged if it throws.
  [[nodiscard]] bool load(Bytes save) override;
  [[nodiscard]] std::unique_ptr<Ai> createAi(const AiOptions& options) override;
  [[nodiscard]] std::optional<Picture> drawPicture() override;
  [[nodiscard]] std::unique_ptr<GameMap> createMap() const override;

  /// Valid until the next start, load or step. Throws Error (BadInput) before the first start.
  [[nodiscard]] const World& world() const { return started(); }
  World& world() { return started(); }
  [[nodiscard]] const Slots& slots() const { return slots_; }
  /// Whether the last start, load or step replaced the world.
  [[nodiscard]] bool isNewWorld() const { return isNewWorld_; }

 private:
  [[nodiscard]] World& started() const;
  void adopt(std::unique_ptr<World> world);

  std::string config_;
  std::unique_ptr<const Rules> rules_;
  std::unique_ptr<World> world_;
  Slots slots_;
  StateWriter writer_;
  Achievements achievements_;
  Chronicle chronicle_;
  std::vector<Edit> scratch_;
  bool isNewWorld_ = true;
};

}  // namespace replay::colony
