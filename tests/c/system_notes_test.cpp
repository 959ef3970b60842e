#include "c_test.h"
#include "os/system_facts.h"
#include "replay/reader.h"
#include "replay/recorder.h"

namespace replay::test {
namespace {

using namespace std::string_view_literals;
using testing::IsSupersetOf;
using testing::Key;
using SystemNotes = CTest;

TEST_F(SystemNotes, NameTheGamesBuildInCAndCppAlikeAndYieldToTheUsersOwn) {
  const replay_recorder_setup setup{.header = header, .options = R"({"note_system":true})"};
  replay_recorder_close(replay_recorder_start(path.c_str(), &setup));
  auto notes = Reader(path).header().metadata;
  EXPECT_THAT(notes, IsSupersetOf({Key("build.replay"), Key("system.name"), Key("system.release"),
                                   Key("processor.architecture"), Key("processor.features")}));

  Recorder(path, {.metadata = {{"system.name", "mine"}}}, {.overwrite = true, .notesSystem = true})
      .finish();
  notes["system.name"] = "mine";
  EXPECT_EQ(Reader(path).header().metadata, notes);
  Recorder(path, {}, {.overwrite = true}).finish();
  EXPECT_THAT(Reader(path).header().metadata, testing::IsEmpty());
}

TEST_F(SystemNotes, KeepOnlyTheNumbersOfTextsThatABuilderChose) {
  EXPECT_EQ(os::versionAtStartOf("6.1.0-alices-laptop"), "6.1.0");
  EXPECT_EQ(os::versionAtStartOf("6.1.alice"), "6.1");
  EXPECT_EQ(os::compilersIn("GCC: (alice's build) 12.2.0\0Linker: LLD 14 (/home/alice)\0GCC: (\0"
                            "Debian clang version 17.0.6 (/home/alice/llvm 6009708)"sv),
            "Clang 17.0.6, GCC 12.2.0");
}

}  // namespace
}  // namespace replay::test
