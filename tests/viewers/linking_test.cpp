#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

TEST(Linking, AProgramOnTheCliLibraryHasTheViewersButNoneOfTheColony) {
  const TempFolder folder;
  const auto symbolsMatching = [&](const std::string& program, const std::string& pattern) {
    mustRun(folder, "nm --demangle '" + program + "' >symbols");
    return shell(folder, "grep --ignore-case -E '" + pattern + "' symbols").out;
  };
  EXPECT_THAT(symbolsMatching(COUNTER_GAME, "replay::play::"), HasSubstr("mapView"));
  EXPECT_THAT(symbolsMatching(COUNTER_GAME, "replay::report::"), HasSubstr("pageFor"));
  EXPECT_EQ(symbolsMatching(COUNTER_GAME, "colony|replay::gameplay::"), "");
  // The same search does find the colony in the program that links it.
  EXPECT_THAT(symbolsMatching(REPLAY_PROGRAM, "colony"), HasSubstr("ColonyModel"));
}

}  // namespace
}  // namespace replay::test
