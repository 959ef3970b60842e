#pragma once

#include "container/source_list.h"
#include "container/tick_buffer.h"
#include "edit/filter_reader.h"

namespace replay {

/// One replay, and then the ticks of another, renumbered. Sources of one name become one. The
/// second's outcomes are passed on, though they no longer hold. It borrows both.
class Appended final : public FilterReader {
 public:
  /// Throws Error (Incompatible) if the second is of another game.
  Appended(RecordReader& first, RecordReader& second);

  const TickRecord* next() override;
  [[nodiscard]] std::span<const std::string> sources() const override { return sources_.names(); }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  /// Whether the tick that was returned last is the second's.
  [[nodiscard]] bool isInSecond() const { return isInSecond_; }

 private:
  void joinEndings();

  RecordReader& second_;
  bool isInSecond_ = false;
  Tick next_;
  SourceList sources_;
  std::vector<SourceId> idsOfSecond_;
  TickBuffer tick_;
  Ending ending_;
};

}  // namespace replay
