#pragma once

#include "edit/filter_reader.h"

namespace replay {

/// A replay's ticks, between another header and another ending.
class Reframed final : public FilterReader {
 public:
  Reframed(RecordReader& original, const Header& header, Ending ending)
      : FilterReader(original), ending_(std::move(ending)) {
    header_ = header;
  }

  const TickRecord* next() override { return original_.next(); }
  [[nodiscard]] const Ending& ending() const override { return ending_; }

 private:
  Ending ending_;
};

}  // namespace replay
