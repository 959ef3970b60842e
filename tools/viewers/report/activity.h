#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/json_writer.h"

namespace replay::report {

/// How many commands each source issued of each kind, over time. It counts them all in bounded
/// memory, by merging neighbouring ticks when there are too many.
class Activity {
 public:
  /// `offset` counts ticks from the first, and never falls.
  void add(std::int64_t offset, std::string_view source, std::string_view kind);
  void write(JsonWriter& out) const;

 private:
  /// Numbers the first names that it sees, and lumps the rest together.
  class Lanes {
   public:
    int numberOf(std::string_view name);
    void write(JsonWriter& out) const;

   private:
    std::vector<std::string> names_;
  };
  /// A bin, a source and a kind.
  using Cell = std::tuple<std::int64_t, int, int>;

  Lanes sources_;
  Lanes kinds_;
  std::int64_t ticksPerBin_ = 1;
  std::map<Cell, std::int64_t> counts_;
};

}  // namespace replay::report
