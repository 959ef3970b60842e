#include "planted.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "core/json.h"

namespace replay::test {
namespace {

// This stands for a table that a real game loads once. With the plant "lazy", only a game with a
// config loads it.
bool isTableLoaded = false;

class Planted final : public Model {
 public:
  explicit Planted(Plant plant) : plant_(std::move(plant)) {}

  [[nodiscard]] ModelInfo info() const override {
    return {.name = "planted",
            .tickRate = {plant_.kind == "rate" ? 30U : 60U, 1},
            .commandSchema = Schema::json(),
            .stateSchema = Schema::json()};
  }
  void start(std::uint64_t seed, std::string_view config) override {
    total_ = seed;
    shield_ = fuel_ = 0;
    isTableLoaded = isTableLoaded || plant_.kind != "lazy" || !config.empty();
  }
  void step(const StepInput& input, StepOutput& output) override {
    const auto is = [&](std::string_view kind) {
      return plant_.kind == kind && input.tick.value >= plant_.from &&
             input.tick.value <= plant_.to;
    };
    total_ += isTableLoaded ? 1 + input.commands.size() : 0;
    shield_ = is("state") ? 1 : 0;
    fuel_ = is("view") ? 1 : 0;
    if (is("crash") || (plant_.kind == "hates-alice" && input.sources.back() == "Alice"))
      throw std::runtime_error("it fell over");
    if (is("gain")) output.markers.emplace_back("dawn");
    if (!is("no-marker")) output.markers.emplace_back(is("marker") ? "defeat" : "victory");
    if (is("gain")) output.hashes.push_back({"economy", {1}});
    if (!is("no-channel")) {
      const auto part = static_cast<std::uint8_t>(total_ + (is("channel") ? 1 : 0));
      output.hashes.push_back({is("renamed-channel") ? "Physics" : "physics", {part}});
    }
    if (!input.commands.empty() && !is("accepts"))
      output.rejections.push_back({0, is("reason") ? "no wood" : "no gold"});
    if (input.commands.size() > 1 && is("rejects")) output.rejections.push_back({1, "no gold"});
  }
  std::uint64_t hash() override {
    if (plant_.kind.ends_with("stub")) return 0xdeadbeef;
    return (2 * total_ + shield_) & (UINT64_MAX >> (64 - plant_.hashBits));
  }
  std::optional<Buffer> save() override {
    if (plant_.kind == "no-state" || plant_.kind == "blind-stub") return std::nullopt;
    return toBuffer(
        asBytes(fmt::format(R"({{"total":{},"shield":{},"fuel":{}{}}})", total_, shield_, fuel_,
                            plant_.kind == "gain" ? R"(,"mana":1)" : "")));
  }
  bool load(Bytes save) override {
    JsonDocument document;
    const Json& json = document.parse(asText(save));
    if (plant_.kind != "load") total_ = json.get("total").asInteger<std::uint64_t>();
    shield_ = json.get("shield").asInteger<std::uint64_t>();
    fuel_ = json.get("fuel").asInteger<std::uint64_t>();
    return true;
  }
  std::unique_ptr<Ai> createAi(const AiOptions& /*options*/) override {
    return std::make_unique<Busy>();
  }

 private:
  struct Busy final : Ai {
    void propose(Tick /*tick*/, std::vector<Buffer>& payloads) override {
      payloads.push_back(toBuffer(asBytes("1")));
    }
  };

  Plant plant_;
  std::uint64_t total_ = 0;
  std::uint64_t shield_ = 0;
  std::uint64_t fuel_ = 0;
};

}  // namespace

Plant Plant::fromEnvironment() {
  Plant plant;
  if (const char* text = std::getenv("PLANT"))
    std::istringstream(text) >> plant.kind >> plant.from >> plant.to;
  if (const char* text = std::getenv("HASH_BITS")) plant.hashBits = std::stoi(text);
  return plant;
}

std::unique_ptr<Model> plantedGame(const Plant& plant) { return std::make_unique<Planted>(plant); }

}  // namespace replay::test
