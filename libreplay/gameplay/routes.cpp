#include "gameplay/routes.h"

#include <algorithm>

#include "core/intrinsics.h"

namespace replay::gameplay {
namespace {

constexpr std::uint16_t unreached = 0xfffe;
constexpr std::uint16_t wall = unreached + 1;
constexpr int longestTrail = 31;

}  // namespace

Routes::Routes(Extent map, Extent reach, std::uint32_t capacity)
    : map_(map),
      reach_(reach),
      window_{std::min(map.width, 2 * reach.width + 1), std::min(map.height, 2 * reach.height + 1)},
      padded_{window_.width + 2, window_.height + 2},
      neighbours_{1, -1, padded_.width, -padded_.width},
      capacity_(capacity),
      blocked_(map.area()),
      fieldByGoal_(map.area()),
      steps_(std::make_unique_for_overwrite<Steps[]>(padded_.area() * capacity)),
      queue_(window_.area()) {
  fields_.reserve(capacity);
}

Cell Routes::cornerFor(Cell goal) const {
  return cellAt(std::clamp(goal.x - reach_.width, 0, map_.width - window_.width),
                std::clamp(goal.y - reach_.height, 0, map_.height - window_.height));
}

bool Routes::inReach(Cell cell, Cell goal) const {
  const Cell corner = cornerFor(goal);
  return window_.contains(cellAt(cell.x - corner.x, cell.y - corner.y));
}

Routes::Steps* Routes::stepsAt(std::uint32_t field, Cell cell) {
  const Cell corner = fields_[field].corner;
  const Cell inside = cellAt(cell.x - corner.x, cell.y - corner.y);
  if (!window_.contains(inside)) return nullptr;
  return &steps_[field * padded_.area() + padded_.indexOf(inside + Cell{1, 1})];
}

std::optional<int> Routes::stepsBetween(Cell from, Cell goal) {
  const Steps* steps = stepsAt(fieldFor(goal), from);
  if (steps == nullptr || *steps >= unreached) return std::nullopt;
  return *steps;
}

// Ways tend to end along the goal's column.
void Routes::prefetch(Cell from, Cell goal) {
  const std::uint16_t known = fieldByGoal_[map_.indexOf(goal)];
  const Steps* here = known == 0 ? nullptr : stepsAt(known - 1, from);
  if (here == nullptr) return;
  for (const int offset : neighbours_) replay::prefetch(here + offset);
  const int rowStep = goal.y < from.y ? -padded_.width : padded_.width;
  for (int row = std::abs(goal.y - from.y); row >= 0; --row) {
    replay::prefetch(here + (goal.x - from.x) + row * rowStep);
  }
}

std::optional<int> Routes::plan(Cell from, Cell goal, Trail& trail) {
  trail.turns_ = 1;
  trail.layout_ = layout_;
  trail.at_ = from;
  trail.goal_ = goal;
  const Steps* here = stepsAt(fieldFor(goal), from);
  if (here == nullptr || *here >= unreached) return std::nullopt;

  const int steps = *here;
  const int length = std::min(steps, longestTrail);
  trail.turns_ <<= 2 * length;
  for (int step = 0; step < length; ++step) {
    std::uint64_t way = 0;
    while (here[neighbours_[way]] >= *here) ++way;
    here += neighbours_[way];
    trail.turns_ |= way << 2 * step;
  }
  return steps;
}

inline std::uint32_t Routes::fieldFor(Cell goal) {
  const std::uint16_t known = fieldByGoal_[map_.indexOf(goal)];
  const std::uint32_t field = known != 0 ? known - 1 : claimField(goal);
  if (fields_[field].dirty) compute(field);
  fields_[field].used = true;
  return field;
}

std::uint32_t Routes::claimField(Cell goal) {
  auto field = static_cast<std::uint32_t>(fields_.size());
  if (field < capacity_) {
    fields_.emplace_back();
  } else {
    for (; fields_[sweep_].used; sweep_ = (sweep_ + 1) % capacity_) fields_[sweep_].used = false;
    field = sweep_;
    fieldByGoal_[map_.indexOf(fields_[field].goal)] = 0;
  }
  fields_[field] = {.goal = goal, .corner = cornerFor(goal)};
  fieldByGoal_[map_.indexOf(goal)] = static_cast<std::uint16_t>(field + 1);
  return field;
}

void Routes::compute(std::uint32_t field) {
  ++fieldsComputed_;
  fields_[field].dirty = false;
  Steps* steps = &steps_[field * padded_.area()];
  std::fill_n(steps, padded_.area(), wall);
  for (int row = 0; row < window_.height; ++row) {
    const Cell first = fields_[field].corner + cellAt(0, row);
    const std::uint8_t* source = &blocked_[map_.indexOf(first)];
    std::transform(source, source + window_.width, stepsAt(field, first),
                   [](std::uint8_t isBlocked) { return unreached + isBlocked; });
  }

  Steps* goal = stepsAt(field, fields_[field].goal);
  if (*goal == wall) return;
  *goal = 0;
  std::uint16_t* end = queue_.data();
  *end++ = static_cast<std::uint16_t>(goal - steps);
  for (const std::uint16_t* next = queue_.data(); next != end; ++next) {
    const int here = *next;
    const Steps further = steps[here] + 1;
    REPLAY_UNROLL
    for (const int offset : neighbours_) {
      if (steps[here + offset] != unreached) continue;
      steps[here + offset] = further;
      *end++ = static_cast<std::uint16_t>(here + offset);
    }
  }
}

void Routes::setBlocked(Cell cell, bool isBlocked) {
  if (blocked(cell) == isBlocked) return;
  blocked_[map_.indexOf(cell)] = isBlocked ? 1 : 0;
  ++layout_;
  for (std::uint32_t field = 0; field < fields_.size(); ++field) {
    Steps* steps = stepsAt(field, cell);
    if (steps == nullptr || fields_[field].dirty) continue;
    const bool patched =
        cell != fields_[field].goal && (isBlocked ? patchBlocked(steps) : patchOpened(steps));
    fields_[field].dirty = !patched;
  }
}

// No other distance changes if every cell that led through this one has another way as short.
bool Routes::patchBlocked(Steps* cell) const {
  const Steps before = *cell;
  *cell = wall;
  if (before == unreached) return true;
  return std::ranges::all_of(neighbours_, [&](int offset) {
    const Steps* neighbour = cell + offset;
    return *neighbour != before + 1 ||
           std::ranges::any_of(neighbours_, [&](int other) { return neighbour[other] == before; });
  });
}

// No other distance changes unless this cell is a short cut for one of its neighbours.
bool Routes::patchOpened(Steps* cell) const {
  Steps least = unreached;
  for (const int offset : neighbours_) least = std::min(least, cell[offset]);
  *cell = least == unreached ? unreached : least + 1;
  return std::ranges::all_of(
      neighbours_, [&](int offset) { return cell[offset] == wall || cell[offset] <= *cell + 1; });
}

}  // namespace replay::gameplay
