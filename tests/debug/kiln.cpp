// A game in C++ to debug, as a plug-in and built in. With FAULT set, it throws in tick 7.

#include <cstdlib>
#include <stdexcept>

#include "replay/plugin.h"
#ifdef HAS_MAIN
#include "replay/command_line.h"
#endif

namespace {

/// It comes first among the bases, so that a call of step() goes through a thunk.
struct Building {
  virtual ~Building() = default;
  int heat = 0;
};

class Kiln final : public Building, public replay::Model {
 public:
  [[nodiscard]] replay::ModelInfo info() const override {
    return {.name = "kiln",
            .commandSchema = replay::Schema::json(),
            .stateSchema = replay::Schema::json()};
  }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override { heat = 0; }
  void step(const replay::StepInput& input, replay::StepOutput& /*output*/) override {
    heat += 1013;  // heats
    if (input.tick.value == 7 && std::getenv("FAULT") != nullptr)
      throw std::runtime_error("the kiln has cracked");  // cracks
  }
  std::uint64_t hash() override { return heat; }
  /// `fuel` is in no variable, and so has no address.
  std::optional<replay::Buffer> view() override {
    const std::string text = R"({"fuel":"wood","heat":)" + std::to_string(heat) + "}";
    return replay::toBuffer(replay::asBytes(text));
  }
};

}  // namespace

#ifdef HAS_MAIN
int main(int argc, char** argv) {
  return replay::runCommandLine(argc, argv, {{"kiln", [] { return std::make_unique<Kiln>(); }}});
}
#else
REPLAY_PLUGIN(Kiln)
#endif
