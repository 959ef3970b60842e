#include <gmock/gmock.h>

#include "core/error_from.h"
#include "replay/recorder.h"
#include "support/files.h"

namespace replay::test {
namespace {

/// Its hash and save hold only its age. What its load forgets shows in its view or a channel, or
/// nowhere.
struct Forgetful final : Model {
  enum class Shows { Nowhere, InView, InChannel };

  explicit Forgetful(Shows where) : shows(where) {}
  [[nodiscard]] ModelInfo info() const override { return {.name = "forgetful"}; }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override { age = unsaved = 0; }
  void step(const StepInput& /*input*/, StepOutput& output) override {
    ++age;
    ++unsaved;
    if (shows == Shows::InChannel) output.hashes.push_back({"unsaved", {unsaved}});
  }
  std::uint64_t hash() override { return age; }
  std::optional<Buffer> save() override { return Buffer{age}; }
  std::optional<Buffer> view() override {
    return shows == Shows::InView ? Buffer{age, unsaved} : save();
  }
  bool load(Bytes save) override {
    age = save.front();
    return true;
  }

  Shows shows;
  std::uint8_t age = 0;
  std::uint8_t unsaved = 0;
};

std::string failureOfFlight(Forgetful::Shows shows) {
  const TempFolder folder;
  Forgetful game(shows);
  RecorderOptions options{.keepLastTicks = 10};
  options.createTwin = [shows] { return std::make_unique<Forgetful>(shows); };
  Recorder recorder(folder / "game.rply", {.model = game.info()}, options);
  errorFrom([&] {
    for (int tick = 0; tick < 50; ++tick) recorder.step(game);
  });
  return recorder.failure() != nullptr ? recorder.failure()->what() : "";
}

TEST(LoadCheck, ComparesAllThatAReplayWouldAndNotOnlyTheHash) {
  using enum Forgetful::Shows;
  EXPECT_EQ(failureOfFlight(Nowhere), "");
  EXPECT_THAT(failureOfFlight(InView), testing::HasSubstr("not go on exactly"));
  EXPECT_THAT(failureOfFlight(InChannel), testing::HasSubstr("not go on exactly"));
}

}  // namespace
}  // namespace replay::test
