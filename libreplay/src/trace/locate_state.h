#pragma once

// The scalars of a state, for the search of memory.

#include "core/value_node.h"
#include "fields/addresses.h"

namespace replay {

/// A number or a bool that a state shows, and the bytes that may stand for it in memory.
class ShownNumber {
 public:
  using Type = FieldAddress::Type;

  /// Nothing if `json` is neither. A number may be in quotes.
  static std::optional<ShownNumber> parse(std::string_view json);

  [[nodiscard]] bool isBool() const { return isBool_; }
  [[nodiscard]] bool isNegative() const { return real_ < 0; }
  [[nodiscard]] double real() const { return real_; }
  /// The bits of an integer or a float of that size, if it can hold the number.
  [[nodiscard]] std::optional<std::uint64_t> bitsAs(bool isFloat, std::size_t size) const;
  /// A float may have more digits than the state shows.
  [[nodiscard]] bool isHeldBy(std::uint64_t bits, bool isFloat, std::size_t size) const;

 private:
  std::optional<std::uint64_t> integer_;  // In two's complement.
  double real_ = 0;
  double rounding_ = 0;  // Half a unit of the last digit that is shown.
  bool isBool_ = false;
};

/// A value that has no parts, or the length of a list or a map.
struct StateScalar {
  std::string path;
  bool isLength = false;
};

class OpenState {
 public:
  /// Borrows both. Throws Error if the state does not fit its schema, as do the other functions
  /// for that and for a path that is not well formed.
  OpenState(const Schema& schema, Bytes state);

  /// As JSON. Nothing if the state lacks it.
  std::optional<std::string> valueOf(const StateScalar& scalar);
  /// What `path` stands for: see fields::locate(). There are at most `most`.
  std::vector<StateScalar> scalarsAt(const std::string& path, std::size_t most);
  /// Runs of values that may lie around `path` in memory: the scalars of its object, and the same
  /// field in the elements of its list that are nearest to its own.
  std::vector<std::vector<std::string>> neighboursOf(const std::string& path);

 private:
  std::optional<ValueNode> nodeAt(std::string_view path);
  std::vector<std::string> sameFieldNear(std::string_view path);

  TypedValue state_;
  StateWalker walker_;
  std::optional<ValueNode> root_;  // Unset if the state is raw bytes.
};

}  // namespace replay
