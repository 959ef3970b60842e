#pragma once

// One frame of an input log: as a line of text and as a command.

#include <optional>
#include <string>
#include <vector>

#include "core/wire.h"

namespace replay::bk2 {

/// A frame's line, taken apart. Any line parses.
struct FrameLine {
  static constexpr char axis = 'a';
  static constexpr char button = 'b';
  static constexpr char bar = '|';

  /// Replaces the members with the parts of `line`, which may include its line end. Throws Error
  /// (Limit).
  void parse(std::string_view line);
  [[nodiscard]] std::string print() const;

  std::string shape;  ///< The line's axes, buttons and bars, in order.
  std::string kinds;  ///< The same without the bars: a letter for each control.
  /// For each control: an axis's position, a pressed button's letter, or 0.
  std::vector<std::int32_t> values;
  std::string lineEnd;
};

/// The controls of a movie, which give it its command schema.
class Controls {
 public:
  /// `kinds` is as in FrameLine. The names in `logKey` start after the first `unnamed` controls.
  /// Controls that have no name are numbered.
  Controls(std::string_view logKey, std::string kinds, std::size_t unnamed);

  [[nodiscard]] const Schema& schema() const { return schema_; }

  /// Encodes `line` as a payload, which is valid until the next call. A control that the line
  /// lacks, or has as another kind, is zero.
  Bytes encode(const FrameLine& line);
  /// The value of each control in a normalised payload, with 1 for a pressed button.
  [[nodiscard]] std::vector<std::int32_t> decode(Bytes payload) const;
  /// The values of a frame in which nothing is touched. A movie does not say where its axes rest,
  /// so an axis that is not known by platform and name takes its value from `usual`.
  [[nodiscard]] std::vector<std::int32_t> neutralValues(std::string_view platform,
                                                        const FrameLine& usual) const;

 private:
  std::string kinds_;
  Schema schema_;
  wire::Builder out_;
};

std::vector<std::string_view> namesIn(std::string_view logKey);

/// Prints frames as the program that wrote the movie did. The log key gives neither the positions
/// of the bars nor the buttons' letters, so it learns them from example lines.
class FramePrinter {
 public:
  /// `model` has every control, with its letter if it is a button.
  explicit FramePrinter(const FrameLine& model) : full_(model), current_(model) {}

  void learn(const FrameLine& line);
  /// `values` are as Controls::decode() gives them.
  [[nodiscard]] std::string print(std::span<const std::int32_t> values) const;

 private:
  FrameLine full_;
  FrameLine current_;  // The layout in use: the first controls of full_, perhaps with other bars.
};

}  // namespace replay::bk2
