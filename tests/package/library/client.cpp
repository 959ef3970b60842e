// Verifies, compares, cuts and converts through the installed headers alone.

#include <replay/convert.h>
#include <replay/diff.h>
#include <replay/edit.h>
#include <replay/error.h>
#include <replay/verify.h>

#include <iostream>

namespace {

/// Adds `rate` to a total in each tick.
struct Savings final : replay::Model {
  explicit Savings(int each) : rate(each) {}

  [[nodiscard]] replay::ModelInfo info() const override { return {.name = "savings"}; }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override { total = 0; }
  void step(const replay::StepInput& /*input*/, replay::StepOutput& /*output*/) override {
    total += rate;
  }
  std::uint64_t hash() override { return std::uint64_t{total} << 56; }
  std::optional<replay::Buffer> save() override { return replay::Buffer{total}; }
  bool load(replay::Bytes save) override {
    total = save.front();
    return true;
  }

  int rate;
  std::uint8_t total = 0;
};

}  // namespace

int main() try {
  Savings game(1);
  Savings changed(2);
  replay::convert("one.jsonl", "one.rply");
  std::cout << replay::describe(replay::verify("one.rply", game)) << '\n';
  std::cout << replay::describe(replay::verify("one.rply", changed)) << '\n';

  const auto whole = replay::makeSeekable(replay::openReplay("one.jsonl"));
  const replay::Clip clip = replay::truncate(*whole, {.from = replay::Tick{1}, .model = &game});
  replay::copy(*clip.replay, *replay::createReplay("clip.jsonl", clip.replay->header()));
  const replay::CheckResult result = replay::verify(*replay::openReplay("clip.jsonl"), game);
  std::cout << "clip: " << replay::nameOf(result.verdict) << ", " << result.ticks << " ticks\n";

  const replay::ReplayDiff diff =
      replay::diff(*replay::openReplay("one.rply"), *replay::openReplay("two.jsonl"));
  std::cout << "states differ at " << diff.firstStateTick.value_or(replay::Tick{-1}).value << '\n';
} catch (const replay::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
