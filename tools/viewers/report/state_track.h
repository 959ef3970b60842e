#pragma once

#include <unordered_map>

#include "report/sampling.h"
#include "report/state_fields.h"

namespace replay::report {

/// Collects a game's state at many ticks, as each field's changes over time.
class StateTrack {
 public:
  StateTrack(Sampling ticks, const std::vector<std::string>& pinnedPaths)
      : sampling(std::move(ticks)), lister_(pinnedPaths) {}

  /// Ticks must increase. Throws Error if `state` does not fit its schema.
  void add(const Sample& sample, TypedValue state);
  /// Thins the samples until they fit in `budget` bytes. Writes null if there are none.
  /// Returns false if there were some, and not one fits.
  bool write(JsonWriter& out, std::size_t budget);

  Sampling sampling;

 private:
  struct Change {
    std::size_t sample = 0;
    std::string value;  ///< Empty if the field is gone.
  };
  struct Field {
    std::size_t parent = 0;
    std::string label;
    std::string value;  ///< The latest.
    std::vector<Change> changes;
    std::size_t lastSample = 0;
    std::size_t next = 0;  ///< The field that was listed after it the last time.
  };
  /// A field's changes, by position among the samples that are kept.
  using Column = std::vector<std::pair<std::size_t, std::string_view>>;

  std::size_t findField(std::size_t parent, std::string_view label);
  std::size_t setField(std::size_t parent, std::string_view label, std::string_view value);
  [[nodiscard]] std::vector<Column> columnsAt(std::span<const std::size_t> kept) const;
  [[nodiscard]] std::string segmentsOf(std::span<const std::size_t> kept) const;
  [[nodiscard]] std::string segmentOf(const std::vector<Column>& columns, std::size_t first,
                                      std::size_t last) const;

  StateFields lister_;
  std::vector<Sample> samples_;
  std::vector<Field> fields_{1};  // The first stands for the parent of the root.
  std::unordered_map<std::string, std::size_t> numbers_;  // By parent and label.
  std::vector<std::size_t> present_;
  std::size_t previous_ = 0;  // The field that was listed last.
  std::size_t mostPresent_ = 0;
  std::size_t bytes_ = 0;
  std::size_t nextThinningBytes_ = std::size_t{64} << 20;
};

}  // namespace replay::report
