#pragma once

// A game with many caches. Its config names those that a load leaves as they were, and the wrong
// commands that it does not survive. Without a load, it plays the same under any config.

#include <array>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "replay/model.h"

namespace replay::test {

class Leaky final : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override {
    return {.name = "leaky", .commandSchema = Schema::json(), .stateSchema = Schema::json()};
  }

  void start(std::uint64_t /*seed*/, std::string_view config) override {
    config_ = config;
    state_ = {};
    caches_ = {};
  }

  /// A command is such as {"type":"buy","n":3}. p1 moves in every tick, and only p2 buys.
  void step(const StepInput& input, StepOutput& output) override {
    now_ = input.tick.value;
    int sum = 0;
    bool hasMoved = false;
    for (const Command& command : input.commands) {
      const std::string text(asText(command.payload));
      const std::string type = text.substr(9, text.find('"', 9) - 9);
      const int amount = std::stoi(text.substr(text.rfind(':') + 1));
      if (type == "buy" && input.sources[command.source] != "p2") refuseStranger(output);
      hasMoved = hasMoved || input.sources[command.source] == "p1";
      sum += amount;
      apply(type, amount);
    }
    if (!hasMoved && has("needs-input")) throw std::runtime_error("p1 has no input");
    if (!hasMoved) caches_.idleTicks.insert(now_);
    state_.gold -= static_cast<int>(caches_.idleTicks.count(now_));
    state_.gold += caches_.inputSums.try_emplace(now_, sum).first->second;
    if (const auto [tick, height] = caches_.jumps.at(now_ % 16); tick == now_)
      state_.gold += height;
    if (caches_.timers.erase(now_) > 0) state_.gold += 7;
    if (now_ % 5 == 0) state_.gold += worthOfStock();
    caches_.furthestTick = std::max(caches_.furthestTick, now_);
    if (caches_.furthestTick - now_ > 20) ++state_.gold;
  }

  std::uint64_t hash() override { return std::hash<std::string>()(std::string(asText(*view()))); }

  std::optional<Buffer> view() override {
    return toBuffer(asBytes("{\"gold\":" + std::to_string(state_.gold) + "}"));
  }

  std::optional<Buffer> save() override {
    if (has("no-save")) return std::nullopt;
    std::ostringstream out;
    out << state_.gold << ' ' << state_.stock << ' ' << state_.version << ' ' << state_.orders
        << ' ' << state_.units << ' ' << caches_.power << ' ' << caches_.lastMove << ' '
        << caches_.dice << ' ' << caches_.timers.size();
    for (const std::int64_t timer : caches_.timers) out << ' ' << timer;
    for (const auto& [name, id] : caches_.ids) out << ' ' << name << ' ' << id;
    return toBuffer(asBytes('"' + out.str() + '"'));
  }

  bool load(Bytes save) override {
    Caches old = std::exchange(caches_, {});
    std::istringstream in{std::string(asText(save).substr(1))};
    std::size_t timers = 0;
    in >> state_.gold >> state_.stock >> state_.version >> state_.orders >> state_.units >>
        caches_.power >> caches_.lastMove >> caches_.dice >> timers;
    for (std::int64_t timer = 0; timers > 0 && in >> timer; --timers) caches_.timers.insert(timer);
    for (int name = 0, id = 0; in >> name >> id;) caches_.ids[name] = id;

    if (has("input-memo")) caches_.inputSums = old.inputSums;
    if (has("path-memo")) caches_.paths = old.paths;
    if (has("versioned-total")) caches_.worth = old.worth;
    if (has("input-ring")) caches_.jumps = old.jumps;
    if (has("idle-marks")) caches_.idleTicks = old.idleTicks;
    if (has("pool-slot")) caches_.shields = old.shields;
    if (has("merged-timers")) caches_.timers.merge(old.timers);
    if (has("interned-names")) caches_.ids.merge(old.ids);
    if (has("lazy-table") && old.power != 0) caches_.power = old.power;
    if (has("last-input")) caches_.lastMove = old.lastMove;
    if (has("dice")) caches_.dice = old.dice;
    if (has("high-water")) caches_.furthestTick = old.furthestTick;
    return true;
  }

 private:
  struct State {
    std::int64_t gold = 0;
    int stock = 0;
    int version = 0;  ///< Of the stock.
    int orders = 0;
    int units = 0;
  };
  struct Caches {
    std::map<std::int64_t, int> inputSums;
    std::map<int, int> paths;   ///< By order.
    std::pair<int, int> worth;  ///< A version of the stock, and its worth.
    std::array<std::pair<std::int64_t, int>, 16> jumps{};
    std::set<std::int64_t> idleTicks;
    std::map<int, int> shields;  ///< By unit.
    std::set<std::int64_t> timers;
    std::map<int, int> ids;  ///< By name.
    std::int64_t power = 0;
    int lastMove = 0;
    unsigned dice = 1;
    std::int64_t furthestTick = 0;
  };

  [[nodiscard]] bool has(std::string_view trait) const {
    return config_.find(trait) != std::string::npos;
  }

  void apply(const std::string& type, int amount) {
    if (type == "move" && std::exchange(caches_.lastMove, amount) != amount) ++state_.gold;
    if (type == "go")
      state_.gold += caches_.paths.try_emplace(++state_.orders, amount).first->second;
    if (type == "jump") caches_.jumps.at(now_ % 16) = {now_, amount};
    if (type == "knight") caches_.shields[state_.units] = 1;
    if (type == "knight" || type == "peasant") state_.gold += caches_.shields[state_.units++];
    if (type == "fuse") caches_.timers.insert(now_ + 3);
    if (type == "name")
      state_.gold += caches_.ids.try_emplace(amount, caches_.ids.size()).first->second;
    if (type == "roll") state_.gold += (caches_.dice = caches_.dice * 75 % 65537) % 100;
    if (type == "buy") {
      state_.stock += amount;
      ++state_.version;
    }
    if (type == "enchant") enchant();
  }

  void enchant() {
    if (caches_.power != 0 && has("enchants-once")) std::abort();
    if (caches_.power == 0) caches_.power = 1 + std::abs(state_.gold) % 1000;
    state_.gold += caches_.power;
  }

  int worthOfStock() {
    if (caches_.worth.first != state_.version) caches_.worth = {state_.version, 3 * state_.stock};
    return caches_.worth.second;
  }

  void refuseStranger(StepOutput& output) const {
    if (has("throws-at-stranger")) throw std::runtime_error("only p2 buys");
    if (has("aborts-at-stranger")) std::abort();
    if (has("fails-at-stranger")) output.brokenInvariant = "only p2 buys";
  }

  std::string config_;
  std::int64_t now_ = 0;
  State state_;
  Caches caches_;
};

}  // namespace replay::test
