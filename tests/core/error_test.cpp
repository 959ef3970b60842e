#include "replay/error.h"

#include <gtest/gtest.h>

namespace replay {
namespace {

std::string_view asFlag(Remedy remedy) { return remedy == Remedy::Overwrite ? "FLAG" : ""; }

TEST(Errors, KeepTheirPartsAndRemediesWhenTheyAreWrapped) {
  const Error error =
      Error(ErrorCode::Io, "allow overwriting? " + Message(Remedy::Overwrite))
          .at(Tick{7})
          .in("a.rply")
          .followedBy(", or " + Message(Remedy::AllowLoss) + ", or " + Remedy::Overwrite)
          .withCode(ErrorCode::Corrupt);
  EXPECT_STREQ(error.what(),
               "a.rply: tick 7: allow overwriting? allow overwriting, or set allowLoss, or allow "
               "overwriting");
  EXPECT_EQ(error.file(), "a.rply");
  EXPECT_EQ(error.problem().place, "tick 7");
  const Error again(error.code(), error.message());
  EXPECT_EQ(again.code(), ErrorCode::Corrupt);
  EXPECT_EQ(again.in("a.rply").message().reworded(asFlag).withoutFile().text,
            "tick 7: allow overwriting? FLAG, or set allowLoss, or FLAG");
}

TEST(Errors, PutEachPlaceAndFileBeforeWhatTheyHad) {
  const Error error(ErrorCode::Io, "a", "gone");
  EXPECT_STREQ(error.in("a").what(), "a: gone");
  EXPECT_STREQ(error.in("b").what(), "b: a: gone");
  EXPECT_STREQ(error.at("config").what(), "config: a: gone");
  EXPECT_STREQ(Error(ErrorCode::Io, "a: is text").in("a").what(), "a: a: is text");
}

}  // namespace
}  // namespace replay
