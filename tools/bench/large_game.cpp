#include "large_game.h"

#include <cstring>

#include "core/json.h"
#include "gameplay/hash.h"
#include "replay/error.h"

namespace replay::bench {
namespace {

using gameplay::mix;

/// The first word counts the ticks, and the second is the hash of the others.
class LargeGame final : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override { return {.name = "large", .tickRate = {60, 1}}; }

  void start(std::uint64_t seed, std::string_view config) override {
    JsonDocument document;
    const Json* size = document.parse(config.empty() ? "{}" : config).find("kilobytes");
    words_.assign(
        (size != nullptr ? size->asSigned(1, 250'000) : 1000) * 1000 / sizeof(std::uint64_t), 0);
    // Like a real state it compresses to under half: the numbers do not fill their words.
    for (std::size_t index = firstField; index < words_.size(); ++index)
      set(index, mix(seed, index) >> 40);
  }

  void step(const StepInput& input, StepOutput& /*output*/) override {
    const std::size_t fields = words_.size() - firstField;
    const std::uint64_t age = ++words_[0];
    for (std::size_t flip = 0; flip < fields / 4130 + 1 + input.commands.size(); ++flip) {
      const std::uint64_t random = mix(mix(age, flip), 1);
      const std::size_t index = firstField + (random >> 8) % fields;
      set(index, words_[index] ^ std::uint64_t{1} << (random & 0xff) % 24);
    }
  }

  std::uint64_t hash() override { return mix(words_[0], words_[1]); }

  std::optional<Buffer> save() override { return toBuffer(bytes()); }
  std::optional<Bytes> saveIn(Buffer& /*spare*/) override { return bytes(); }

  bool load(Bytes save) override {
    if (save.size() != words_.size() * sizeof(std::uint64_t))
      throw Error(ErrorCode::BadInput, "the save has another size");
    std::memcpy(words_.data(), save.data(), save.size());
    return true;
  }

 private:
  static constexpr std::size_t firstField = 2;

  [[nodiscard]] Bytes bytes() const {
    return {reinterpret_cast<const std::uint8_t*>(words_.data()), words_.size() * sizeof words_[0]};
  }

  void set(std::size_t index, std::uint64_t value) {
    words_[1] ^= mix(index, words_[index]) ^ mix(index, value);
    words_[index] = value;
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace

ModelFactory largeGame() { return {"large", std::make_unique<LargeGame>}; }

}  // namespace replay::bench
