#pragma once

// Ways to look at located fields.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "trace/locate.h"

namespace replay::test {

/// What the place holds now.
inline std::string printed(const FieldPlace& place) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return place.print({reinterpret_cast<const std::uint8_t*>(place.address), place.size});
}

/// Locates `paths` around one call of `play`.
inline LocatedFields locateAround(Model& model, std::vector<std::string> paths,
                                  const std::function<void()>& play) {
  FieldLocator locator(model, std::move(paths), play);
  play();
  return locator.after();
}

/// Matches the place of `field` as it is now.
template <typename Field>
testing::Matcher<const FieldPlace&> isAt(const std::string& path, const Field& field,
                                         const std::string& text) {
  return testing::AllOf(
      testing::Field(&FieldPlace::path, path),
      testing::Field(&FieldPlace::address, reinterpret_cast<std::uintptr_t>(&field)),
      testing::Field(&FieldPlace::size, sizeof(Field)),  // NOLINT(bugprone-sizeof-expression)
      testing::ResultOf(printed, text));
}

}  // namespace replay::test

namespace replay {

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
inline void PrintTo(const FieldPlace& place, std::ostream* out) {
  *out << fmt::format("{} at {:#x}, {} bytes", place.path, place.address, place.size);
}

}  // namespace replay
