#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/json_writer.h"
#include "report/packing.h"

namespace replay::report {

/// Where a state or a picture came from. The page gets the letters.
enum class Origin : char { History = 'h', Model = 'm', Keyframe = 'k' };

struct Sample {
  Tick tick;
  Origin origin = Origin::Model;
  bool isAtKeyframe = false;
};

/// Chooses the ticks whose states or pictures go into the page: evenly spaced ones, the last one,
/// and all that are near a focus. Keyframes are spaced by themselves. They may be all that one side
/// of a comparison has, so the other side needs the same ticks.
class Sampling {
 public:
  Sampling(Tick first, Tick last, std::vector<Tick> foci);

  /// The first tick from `tick` on that is wanted even if it has no keyframe.
  [[nodiscard]] Tick nextWanted(Tick tick) const;
  /// Ask once for each tick, in their order.
  [[nodiscard]] bool wants(Tick tick, bool isAtKeyframe);
  /// The positions in `samples` of those that are still wanted.
  [[nodiscard]] std::vector<std::size_t> wantedOf(std::span<const Sample> samples) const;

  /// Takes the text that a sample adds to the page, and spaces the next samples so that a whole
  /// replay of such ones would pack into `budget` bytes. Taking a sample of a large game costs as
  /// much as hundreds of ticks, so it pays to skip those that thin() would drop.
  void pace(const Sample& sample, std::string_view text, std::size_t budget);
  /// What a whole replay would pack into at the present pace.
  [[nodiscard]] std::size_t expectedBytes() const;

  /// Doubles the spacing. Once that leaves only a handful, it drops the one farthest from the foci.
  /// Returns false if there is nothing more to leave out.
  bool thin();
  /// Thins for a page that has `bytes` where `budget` fit. Returns what thin() does.
  bool thinToFit(std::span<const Sample> samples, std::size_t bytes, std::size_t budget);
  [[nodiscard]] std::int64_t evenCount() const { return (last_ - first_) / spacing_ + 1; }
  /// Thins until at most `count` ticks are evenly spaced.
  void thinTo(std::int64_t count);
  /// Gives up what the model gave from `from` on. No hash confirms it.
  void distrustModel(Tick from) { distrustedFrom_ = from; }

  /// Writes the members `spacing`, `ticks` and `origins`.
  void write(JsonWriter& out, std::span<const Sample> samples,
             std::span<const std::size_t> kept) const;

 private:
  [[nodiscard]] std::int64_t step() const { return std::max(spacing_, stride_); }

  Tick first_;
  Tick last_;
  std::vector<Tick> foci_;
  std::int64_t spacing_ = 1;
  std::int64_t radius_ = 60;
  std::optional<std::size_t> mostKept_;
  std::optional<Tick> lastKeyframe_;
  std::optional<Tick> distrustedFrom_;

  // The spacing that pace() asks for. It is a power of two as well, but it may shrink again.
  std::int64_t stride_ = 1;
  bool hasSkipped_ = false;
  PackedSizes sizes_;
  Tick stepStart_ = first_;
  std::array<double, 2> stepBytes_{};  // What the last two steps added, the later one last.
  double openStepBytes_ = 0;
  double allBytes_ = 0;
};

}  // namespace replay::report
