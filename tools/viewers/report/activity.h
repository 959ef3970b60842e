#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/json_writer.h"

namespace replay::report {

/// A histogram of commands over time, by source and kind. To bound its memory, it doubles the
/// number of ticks in a bin whenever it has too many counts.
class Activity {
 public:
  /// Counts one command. `offset` is its distance in ticks from the replay's first tick, and must
  /// not decrease between calls.
  void add(std::int64_t offset, std::string_view source, std::string_view kind);
  void write(JsonWriter& out) const;

 private:
  /// Gives each name a row of the chart. Once the rows run out, new names share one for "(others)".
  class Lanes {
   public:
    int numberOf(std::string_view name);
    void write(JsonWriter& out) const;

   private:
    std::vector<std::string> names_;
  };
  /// A time bin, a source's lane and a kind's lane.
  using Cell = std::tuple<std::int64_t, int, int>;

  Lanes sources_;
  Lanes kinds_;
  std::int64_t ticksPerBin_ = 1;
  std::map<Cell, std::int64_t> counts_;
};

}  // namespace replay::report
