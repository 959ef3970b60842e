// Verifies every replay in the folder replays/, as part of the game's own GoogleTest suite.

#include <gtest/gtest.h>
#include <replay/verify.h>

#include <filesystem>

#include "lander.h"

TEST(Replays, StillPlayAsRecorded) {
  for (const auto& file : std::filesystem::directory_iterator("replays")) {
    Lander game;
    const replay::CheckResult result = replay::verify(file.path().string(), game);
    EXPECT_TRUE(result.isOk()) << file.path() << ": " << replay::describe(result);
  }
}
