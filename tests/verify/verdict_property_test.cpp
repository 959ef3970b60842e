// However a replay is changed or cut, `verify` does not pass it.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "replay/convert.h"
#include "replay/error.h"
#include "support/shell.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

/// Each parameter is a seed, which chooses the game and how it is stored.
class SpoiltReplays : public testing::TestWithParam<unsigned> {
 protected:
  SpoiltReplays() {
    mustRun(folder, fmt::format("mkdir all; faulty-game record -o whole.rply --ai 2 --seed {} "
                                "--ticks {} --hash-bits {} "
                                "--hash-interval {} --keyframe-interval {}",
                                random(), 40 + random() % 30, 8 << random() % 4, 1 + random() % 3,
                                1 + random() % 12));
    replay = WholeReplay::fromRply(asBytes(folder.read("whole.rply")));
  }

  void add(const WholeReplay& spoilt) {
    for (const char* format : {"rply", "jsonl"}) {
      spoilt.writeTo(
          *createReplay(folder / fmt::format("all/{}.{}", count++, format), spoilt.header));
    }
  }

  void expectNonePasses() {
    const std::vector<std::string> results =
        shell(folder, "ls all/* | faulty-game verify --files-from - --json").lines();
    EXPECT_EQ(results.size(), count);
    for (const std::string& result : results) EXPECT_NE(jsonAt(result, "verdict"), "ok") << result;
    mustRun(folder, "faulty-game verify whole.rply");
  }

  TempFolder folder;
  std::mt19937 random{GetParam()};
  WholeReplay replay;
  std::size_t count = 0;
};

TEST_P(SpoiltReplays, DoNotPassWithAnyOneHashChanged) {
  for (std::size_t index = 0; index < replay.ticks.size(); ++index) {
    const auto hashes = replay.ticks[index].record().hashes;
    if (hashes.empty()) continue;
    Buffer hash = toBuffer(hashes.front().value);
    hash[random() % hash.size()] ^= 1U << random() % 8;
    WholeReplay spoilt = replay;
    replaceHash(spoilt.ticks[index], {{}, hash, hashes.front().span});
    add(spoilt);
  }
  ASSERT_GT(count, 20);
  expectNonePasses();
}

TEST_P(SpoiltReplays, DoNotPassWithAnyByteOfTheLastKeyframeChanged) {
  const Keyframe last = replay.ticks.back().keyframe.value_or(Keyframe());
  ASSERT_GT(last.save.size(), 40);
  for (std::size_t offset = 0; offset < last.save.size(); ++offset) {
    Keyframe changed = last;
    changed.save[offset] ^= 1U << random() % 8;
    // Padding belongs to no field, so a change there is no change of the state.
    const Schema& schema = replay.header.model.stateSchema;
    try {
      if (schema.toJson(changed.save) == schema.toJson(last.save)) continue;
    } catch (const Error&) {
      // It no longer is a state at all, which must not pass either.
    }
    WholeReplay spoilt = replay;
    spoilt.ticks.back().keyframe = changed;
    add(spoilt);
  }
  ASSERT_GT(count, 40);
  expectNonePasses();
}

TEST_P(SpoiltReplays, DoNotPassIfCutAnywhere) {
  mustRun(folder, "replay convert whole.rply -o whole.jsonl");
  for (const std::string format : {"rply", "jsonl"}) {
    const std::string whole = folder.read("whole." + format);
    // Without only its last line feed, the text is still whole.
    const std::size_t end = whole.size() - (format == "jsonl" ? 1 : 0);
    for (std::size_t size = 0; size < end; ++size) {
      const bool isAtLineEnd = whole[size] == '\n' || (size > 0 && whole[size - 1] == '\n');
      if (!isAtLineEnd && size + 50 < end && random() % 16 != 0) continue;
      folder.write(fmt::format("all/{}.{}", count++, format), whole.substr(0, size));
    }
  }
  expectNonePasses();
}

INSTANTIATE_TEST_SUITE_P(Seeds, SpoiltReplays, testing::Values(1, 2, 3, 4));

}  // namespace
}  // namespace replay::test
