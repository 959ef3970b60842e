#include "report/activity.h"

#include <algorithm>
#include <utility>

#include "report/packing.h"

namespace replay::report {
namespace {

constexpr std::size_t mostLanes = 32;
constexpr std::size_t mostCells = 20'000;

}  // namespace

int Activity::Lanes::numberOf(std::string_view name) {
  const auto number = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
  if (number == names_.size() && number <= mostLanes) {
    names_.emplace_back(number < mostLanes ? name : "(others)");
  }
  return static_cast<int>(std::min(number, mostLanes));
}

void Activity::Lanes::write(JsonWriter& out) const {
  out.beginArray();
  for (const std::string& name : names_) out.value(clipped(name));
  out.endArray();
}

void Activity::add(std::int64_t offset, std::string_view source, std::string_view kind) {
  ++counts_[{offset / ticksPerBin_, sources_.numberOf(source), kinds_.numberOf(kind)}];
  while (counts_.size() > mostCells) {
    ticksPerBin_ *= 2;
    for (const auto& [cell, count] : std::exchange(counts_, {})) {
      const auto& [bin, sourceLane, kindLane] = cell;
      counts_[{bin / 2, sourceLane, kindLane}] += count;
    }
  }
}

void Activity::write(JsonWriter& out) const {
  JsonWriter cells;
  cells.beginArray();
  std::int64_t lastBin = 0;
  for (const auto& [cell, count] : counts_) {
    const auto& [bin, source, kind] = cell;
    cells.value(bin - std::exchange(lastBin, bin)).value(source).value(kind).value(count);
  }
  sources_.write(out.beginObject().key("sources"));
  kinds_.write(out.key("kinds"));
  out.member("ticksPerBin", ticksPerBin_).member("cells", packed(cells.endArray().text()));
  out.endObject();
}

}  // namespace replay::report
