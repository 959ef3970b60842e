#pragma once

// Type objects: kinds of things as data, which their instances share by index.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.h"

namespace replay::gameplay {

using KindIndex = std::uint8_t;

/// The names of some kinds, in the order of their indexes.
class Names {
 public:
  static constexpr std::size_t capacity = 200;

  [[nodiscard]] KindIndex size() const { return static_cast<KindIndex>(names_.size()); }
  [[nodiscard]] const std::string& nameOf(KindIndex index) const { return names_[index]; }
  [[nodiscard]] std::optional<KindIndex> find(std::string_view name) const;
  /// The tail of a message about a name that find() does not know.
  [[nodiscard]] std::string suggest(std::string_view wrong) const;

  /// These throw Error (BadInput) at `place`: for an unknown name, and for an unfit or surplus one.
  [[nodiscard]] KindIndex require(std::string_view name, const Json& place) const;
  KindIndex findOrAdd(std::string_view name, const Json& place);

 private:
  std::vector<std::string> names_;
};

/// For each kind, the JSON objects that describe it: its ancestors' first, then its own.
using Lineages = std::vector<std::vector<const Json*>>;

/// Each of `layers` is an object of kinds by name. A later layer adds kinds, or keys to a kind.
/// A kind's "parent" key names its prototype. Throws Error (BadInput) with the place of an unknown
/// parent or a cycle.
Lineages traceLineages(std::span<const Json* const> layers, Names& names);

template <typename Kind>
class Kinds : public Names {
 public:
  const Kind& operator[](KindIndex index) const { return kinds_[index]; }

  /// Calls `apply(kind, object)` for each object of each kind's lineage, so the nearest key wins.
  template <typename Apply>
  void read(std::span<const Json* const> layers, Apply apply) {
    for (const auto& lineage : traceLineages(layers, *this)) {
      Kind& kind = kinds_.emplace_back();
      for (const Json* object : lineage) apply(kind, *object);
    }
  }

 private:
  std::vector<Kind> kinds_;
};

}  // namespace replay::gameplay
