#pragma once

#include <deque>
#include <unordered_map>

#include "report/sampling.h"
#include "report/state_fields.h"

namespace replay::report {

/// Collects a game's state at many ticks, as each field's changes over time.
class StateTrack {
 public:
  StateTrack(Sampling ticks, const std::vector<std::string>& pinnedPaths)
      : sampling(std::move(ticks)), lister_(pinnedPaths) {}

  /// Ticks must increase. Throws Error if `state` does not fit its schema. `budget` is what
  /// write() is likely to be given.
  void add(const Sample& sample, TypedValue state, std::size_t budget);
  /// Thins the samples until they fit in `budget` bytes. Writes null if there are none.
  /// Returns false if there were some, and not one fits.
  bool write(JsonWriter& out, std::size_t budget);

  Sampling sampling;

 private:
  /// A part of `values_`. It is empty for a field that is gone.
  struct Value {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  struct Change {
    std::uint32_t field = 0;
    std::uint32_t sample = 0;
    Value value;
  };
  struct Field {
    std::string label;
    std::uint32_t parent = 0;
    std::uint32_t next = 0;  ///< The field that was listed after it the last time.
    std::uint32_t lastSample = 0;
    Value latest;
  };
  /// Each field's changes. Their `sample` is a position among the samples that are kept.
  using Columns = std::vector<std::vector<Change>>;

  [[nodiscard]] std::string_view textOf(Value value) const {
    return std::string_view(values_).substr(value.start, value.size);
  }
  std::uint32_t findField(std::uint32_t parent, std::string_view label);
  void setValue(std::uint32_t number, std::string_view text);
  [[nodiscard]] Columns columnsAt(std::span<const std::size_t> kept) const;
  [[nodiscard]] std::string segmentsOf(std::span<const std::size_t> kept) const;
  [[nodiscard]] std::string segmentOf(const Columns& columns, std::size_t first,
                                      std::size_t last) const;

  StateFields lister_;
  std::vector<Sample> samples_;
  std::vector<Field> fields_{1};  // The first stands for the parent of the root.
  std::unordered_map<std::string, std::uint32_t> numbers_;  // By parent and label.
  std::deque<Change> changes_;
  std::string values_;  // Each with a comma after it, so that they pack much as on the page.
  std::vector<std::uint32_t> present_;
  std::uint32_t previous_ = 0;  // The field that was listed last.
  std::size_t mostPresent_ = 0;
  std::size_t nextThinningBytes_ = std::size_t{32} << 20;
};

}  // namespace replay::report
