// A quick stand-in for the fuzzers, on the seeds that have rollbacks, plays and late history.

#include <gmock/gmock.h>

#include <random>

#include "fuzz/replay_files.h"
#include "fuzz/wrappers.h"
#include "os/file.h"
#include "replay/error.h"
#include "support/files.h"

namespace replay::test {
namespace {

/// Small numbers are the likeliest to be another valid code, count or tick.
void mutate(Buffer& file, std::mt19937& random, std::string_view letters) {
  for (auto count = 1 + random() % 2; count > 0; --count) {
    const auto at = file.begin() + static_cast<std::ptrdiff_t>(random() % file.size());
    const auto byte = static_cast<std::uint8_t>(letters[random() % letters.size()]);
    const auto choice = random() % 6;
    if (choice == 0) {
      file.erase(at);
    } else if (choice == 1) {
      file.insert(at, byte);
    } else {
      *at = byte;
    }
  }
}

TEST(MutatedRollbacks, AreAcceptedOrRefused) {
  using namespace std::string_view_literals;
  for (const std::string name : {"rply-repaired/seed-rollbacks",
                                 "rply-repaired/seed-journal-with-plays", "jsonl/seed-rollbacks"}) {
    const Buffer seed = toBuffer(asBytes(os::readFile(sourcePath("tests/fuzz/inputs/" + name))));
    const bool isText = name.starts_with("jsonl");
    int accepted = 0;
    int refusedForRollbacks = 0;
    for (unsigned round = 0; round < 1500; ++round) {
      std::mt19937 random(round);
      Buffer file = seed;
      mutate(file, random,
             isText ? "0123456789-\"[]{},"sv : "\0\1\2\3\4\5\7\x12\x13\x14\x7f\xff"sv);
      try {
        isText ? fuzz::useReplay(file, "jsonl") : fuzz::useRply(fuzz::withFramesRepaired(file));
        ++accepted;
      } catch (const Error& error) {
        const std::string_view cause = error.what();
        const auto names = [&](std::string_view word) { return cause.find(word) != cause.npos; };
        refusedForRollbacks += names("rollback") || names(" play") ? 1 : 0;
      } catch (const std::exception& fault) {
        ADD_FAILURE() << name << ", round " << round << ": " << fault.what();
      }
    }
    EXPECT_GT(accepted, 0) << name;
    EXPECT_GT(refusedForRollbacks, 0) << name;
  }
}

}  // namespace
}  // namespace replay::test
