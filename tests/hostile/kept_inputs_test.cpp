// The inputs that the fuzzers start from, and those with which they once found a fault.

#include <gmock/gmock.h>

#include <filesystem>

#include "fuzz/targets.h"
#include "os/file.h"
#include "replay/error.h"
#include "support/files.h"

namespace replay::test {
namespace {

TEST(KeptInputs, SeedsAreAcceptedAndTheRestAreAcceptedOrRefused) {
  for (const fuzz::Target& target : fuzz::allTargets()) {
    int seeds = 0;
    const std::string folder = sourcePath("tests/fuzz/inputs/") + std::string(target.name);
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
      SCOPED_TRACE(path);
      const bool isSeed = path.filename().string().starts_with("seed-");
      seeds += isSeed ? 1 : 0;
      try {
        target.run(asBytes(os::readFile(path)));
      } catch (const Error& error) {
        EXPECT_FALSE(isSeed) << error.what();
      } catch (const std::exception& fault) {
        ADD_FAILURE() << fault.what();
      }
    }
    EXPECT_GT(seeds, 0) << folder;
  }
}

}  // namespace
}  // namespace replay::test
