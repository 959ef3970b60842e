#include <fmt/format.h>
#include <simdjson.h>

#include <random>

#include "abi/state_hasher.h"
#include "bench/topics.h"

namespace replay::bench {
namespace {

std::string entitiesAsJson(std::int64_t count, bool hasFloats) {
  std::mt19937 random(1);
  const auto coordinate = [&] {
    const auto whole = random() % 1000;
    return hasFloats ? fmt::format("{}", static_cast<double>(whole) / 7) : std::to_string(whole);
  };
  std::string text = R"({"tick":7,"entities":[)";
  for (std::int64_t id = 0; id < count; ++id) {
    text += fmt::format(
        R"({}{{"id":{},"x":{},"y":{},"vx":{},"vy":{},"hp":{},"team":{},"kind":"{}","alive":true,)"
        R"("target":{}}})",
        id > 0 ? "," : "", id, coordinate(), coordinate(), coordinate(), coordinate(),
        random() % 100, id % 4, id % 3 == 0 ? "archer" : "knight", random() % 5000);
  }
  return text + "]}";
}

}  // namespace

void jsonStates(const Setting& setting) {
  for (const bool hasFloats : {false, true}) {
    const simdjson::padded_string text(entitiesAsJson(setting.scaled(5000), hasFloats));
    simdjson::dom::parser parser;
    StateHasher hash;
    double parsing = 1e9;
    double hashing = 1e9;
    for (int turn = 0; turn < setting.repeats(200); ++turn) {
      parsing = std::min(parsing, bestCpuSeconds(1, [&] { parser.parse(text).value(); }));
      hashing = std::min(hashing, bestCpuSeconds(1, [&] { hash(Schema::json(), asBytes(text)); }));
    }
    const auto what =
        fmt::format("{} KB of {}", text.size() / 1000, hasFloats ? "floats" : "integers");
    report("hashing " + what, hashing * 1e3, "ms");
    report("  against parsing it with simdjson", hashing / parsing, "times the time; target 3");
  }
}

}  // namespace replay::bench
