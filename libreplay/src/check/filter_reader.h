#pragma once

#include "replay/stream.h"

namespace replay {

/// Gives what another reader does, under a header of its own. It cannot seek.
class FilterReader : public RecordReader {
 public:
  [[nodiscard]] const std::string& name() const final { return original_.name(); }
  [[nodiscard]] const Header& header() const final { return header_; }
  [[nodiscard]] std::span<const std::string> sources() const final { return original_.sources(); }
  [[nodiscard]] const Ending& ending() const override { return original_.ending(); }

 protected:
  explicit FilterReader(RecordReader& original) : original_(original), header_(original.header()) {}

  RecordReader& original_;
  Header header_;
};

}  // namespace replay
