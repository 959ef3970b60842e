#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "gameplay/cell.h"

namespace replay::gameplay {

/// Shortest ways over a map, from cached distance fields. An answer depends only on the cell, the
/// goal and what is blocked now, never on the cache, so a loaded game walks as the saved one did.
/// A field covers a window around its goal, which keeps its cost the same on a map of any size.
class Routes {
 public:
  /// `reach` is how many columns and rows a way may stray from its goal; the window that it gives
  /// must have under 60,000 cells. `capacity` is how many fields are kept, under 65,535.
  Routes(Extent map, Extent reach, std::uint32_t capacity);

  [[nodiscard]] bool blocked(Cell cell) const { return blocked_[map_.indexOf(cell)] != 0; }
  /// Marks for recomputing only the fields in which this changes the distance of another cell.
  void setBlocked(Cell cell, bool blocked);

  /// Whether `cell` is in the window of `goal`.
  [[nodiscard]] bool inReach(Cell cell, Cell goal) const;
  /// Nothing if there is no way.
  std::optional<int> stepsBetween(Cell from, Cell goal);

  /// One walker's next steps, read ahead so that most of them touch no field. It is only a cache:
  /// it changes no answer and is not saved.
  class Trail {
    friend class Routes;
    std::uint64_t turns_ = 1;  // Two bits a step, below a leading 1.
    std::uint64_t layout_ = 0;
    Cell at_;
    Cell goal_;
  };

  /// Fills `trail`, and returns stepsBetween().
  std::optional<int> plan(Cell from, Cell goal, Trail& trail);
  /// `from` itself if it is the goal or there is no way.
  Cell nextStep(Cell from, Cell goal, Trail& trail) {
    if (trail.turns_ == 1 || trail.layout_ != layout_ || trail.at_ != from || trail.goal_ != goal) {
      if (plan(from, goal, trail).value_or(0) == 0) return from;
    }
    trail.at_ = from + directions[trail.turns_ % 4];
    trail.turns_ /= 4;
    return trail.at_;
  }

  /// A hint that plan() will follow. On a large map it saves waiting for memory.
  void prefetch(Cell from, Cell goal);

  [[nodiscard]] std::uint64_t fieldsComputed() const { return fieldsComputed_; }

 private:
  using Steps = std::uint16_t;

  struct Field {
    Cell goal;
    Cell corner;
    bool dirty = true;
    bool used = true;  // Since the last sweep for one to evict.
  };

  [[nodiscard]] Cell cornerFor(Cell goal) const;
  Steps* stepsAt(std::uint32_t field, Cell cell);
  std::uint32_t fieldFor(Cell goal);
  std::uint32_t claimField(Cell goal);
  void compute(std::uint32_t field);
  bool patchBlocked(Steps* cell) const;
  bool patchOpened(Steps* cell) const;

  Extent map_;
  Extent reach_;
  Extent window_;
  Extent padded_;  // A border of walls saves the search from checking bounds.
  std::array<int, 4> neighbours_;
  std::uint32_t capacity_;
  std::uint32_t sweep_ = 0;
  std::uint64_t fieldsComputed_ = 0;
  std::uint64_t layout_ = 0;  // Counts the changes to what is blocked.
  std::vector<std::uint8_t> blocked_;
  std::vector<std::uint16_t> fieldByGoal_;  // One more than its index; 0 for none.
  std::vector<Field> fields_;
  std::unique_ptr<Steps[]> steps_;
  std::vector<std::uint16_t> queue_;
};

}  // namespace replay::gameplay
