#include <fmt/format.h>

#include <filesystem>

#include "convert/attachments.h"
#include "convert/w3g/blocks.h"
#include "foreign_files.h"
#include "replay/convert.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string little(std::uint64_t value, int width) {
  std::string bytes;
  for (; width > 0; --width, value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}

std::string lobby(const std::string& profiles = "") {
  // Every plain byte is even but the last of the map's name, so most masks are 1.
  const std::string settings = "\1\3\1\1\1\1\1\1\1\1\1\1\1\1\1\x4d\x09\x65\x2f\x61\1\x43\1\1\0"s;
  return little(0x110, 4) + "\0\1Ana\0\1\0Our game\0\0"s + settings + little(2, 12) +
         "\x16\2B\xe9\0\1\0"s + little(0, 4) + profiles + "\x19" + little(25, 2) + "\2" +
         "\1\x64\2\0\0\0\1\1\x64\2\x64\2\0\1\1\2\1\x64"s + little(77, 4) + "\0\2"s;
}
std::string opening() { return "\x1a\1\0\0\0\x1b\1\0\0\0\x1c\1\0\0\0"s; }
std::string block(char player, const std::string& actions) {
  return player + little(actions.size(), 2) + actions;
}
std::string slot(int milliseconds, const std::string& blocks = "", char id = 0x1f) {
  return id + little(blocks.size() + 2, 2) + little(milliseconds, 2) + blocks;
}
std::string checksum() { return "\x22\4wxyz"; }
std::string chat() { return "\x20\2\x08\0\x20\1\0\0\0gg\0"s; }
std::string leave() { return "\x17\1\0\0\0\2"s + little(9, 4) + little(3, 4); }
std::string rightClick() {
  return "\x11\x40\0\3\0\x0d\0"s + little(-1, 8) + little(0x3fc00000, 4) + little(0, 4);
}
std::string records() {
  return opening() + slot(100, block(1, rightClick() + "\x61")) + checksum() + chat() + slot(0) +
         checksum() + slot(250, block(2, "\x16\1\1\0"s + little(5, 8))) + checksum() + leave();
}

std::string fileOf(const std::string& payload, w3g::Version version = {26, 6059},
                   const w3g::Packing& packing = {}) {
  w3g::FileHeader header{version.number <= 6 ? "" : "W3XP", version, 0x8000, 999,
                         static_cast<std::uint32_t>(payload.size())};
  std::string blocks;
  for (std::size_t at = 0; at < payload.size(); at += packing.blockBytes, ++header.blocks) {
    std::string plain = payload.substr(at, packing.blockBytes);
    plain.resize(packing.blockBytes);
    blocks += asText(w3g::packBlock(asBytes(plain), packing, version));
  }
  return std::string(asText(w3g::fileHeaderBytes(header, blocks.size()))) + blocks;
}

WholeReplay readAndWrittenBack(const std::string& file) {
  WholeReplay replay = imported(file, "GAME.W3G");
  EXPECT_EQ(rebuilt(replay, "w3g"), file);
  return replay;
}

TEST(W3g, GivesTheLobbyActionsChatLeavesAndChecksums) {
  WholeReplay replay = readAndWrittenBack(fileOf(lobby() + records()));
  EXPECT_THAT(replay.header.sources, ElementsAre("Ana", "B\xe9"));
  EXPECT_EQ(replay.header.seed, 77);
  EXPECT_EQ(jsonAt(replay.header.config, "gameName"), "Our game");
  EXPECT_EQ(jsonAt(replay.header.config, "map"), "Ld.a");
  EXPECT_EQ(jsonAt(replay.header.config, "slots/1/race"), "2");
  EXPECT_THAT(commandsOf(replay),
              ElementsAre(HasSubstr(R"(0 Ana {"opensBlock":true,"loading":false,"orderAtPoint":)"
                                    R"({"flags":64,"order":851971,"agent":-1,"x":1.5,"y":0)"),
                          HasSubstr(R"(0 Ana {"opensBlock":false,"loading":false,"escape")"),
                          HasSubstr(R"("chat":{"flags":32,"audience":1,"text":"gg"})"),
                          HasSubstr(R"("select":{"mode":1,"objects":[5]})"),
                          HasSubstr(R"("leave":{"reason":1,"result":9,"counter":3})")));
  EXPECT_EQ(replay.ticks.at(2).microseconds, 250'000);
  EXPECT_EQ(asText(replay.ticks.at(1).record().hashes[0].value), "wxyz");
}

TEST(W3g, AnonymizingListsChatThatAMapsTriggerHeard) {
  const std::string typed = "\x60" + little(1, 8) + "ida@example.invalid\0"s;
  const Buffer file =
      imported(fileOf(lobby() + opening() + slot(100, block(1, typed))), "a.w3g").toRply();
  const auto anonymous = [&](const AnonymizeOptions& options, AnonymizeReport& report) {
    Reader reader = readerOf(file);
    return imported(exported(WholeReplay::read(*anonymize(reader, report, options)), "w3g"),
                    "b.w3g");
  };
  AnonymizeReport report;
  anonymous({}, report);
  ASSERT_EQ(report.unsettled.size(), 1);
  EXPECT_THAT(report.unsettled[0].examples, ElementsAre("ida@example.invalid"));
  EXPECT_THAT(commandsOf(anonymous({.blank = {"commands.triggerChat.text"}}, report)),
              ElementsAre(HasSubstr(R"("triggerChat":{"event":1,"text":""})")));
  EXPECT_TRUE(report.unsettled.empty());
}

TEST(W3g, ANameThatTheLobbyCutIsTakenFromTheProfile) {
  const std::string player =
      "\x08\1\x12\x0e"
      "Anastasia#1234\x28\x14"s;
  const std::string nested = "\x0a" + little(player.size(), 1) + player;
  for (const std::string& message : {player, nested}) {
    const std::string profiles = "\x39\3" + little(message.size(), 4) + message;
    const std::string file = fileOf(lobby(profiles) + records(), {10032});
    WholeReplay replay = readAndWrittenBack(file);
    EXPECT_THAT(replay.header.sources, ElementsAre("Anastasia#1234", "B\xe9"));
    // As the first release converted it.
    replay.header.sources.front() = "Ana";
    EXPECT_EQ(exported(replay, "w3g"), file);
  }
}

TEST(W3g, GivesTheTicksBeforeADamagedBlockThoughItLooksAheadForTheNumbering) {
  std::string payload = lobby("\x39\3\0\0\0\0"s) + opening();
  for (int count = 0; count < 3000; ++count) payload += slot(100, block(1, rightClick()));
  std::string file = fileOf(payload, {10100});
  file[file.size() - 20] ^= 1;
  const TempFolder folder;
  folder.write("a.w3g", file);
  const auto reader = openReplay(folder / "a.w3g");
  int ticks = 0;
  EXPECT_THAT(messageOf([&] {
                while (reader->next() != nullptr) ++ticks;
              }),
              HasSubstr("a block's data is damaged"));
  EXPECT_GT(ticks, 2500);
}

TEST(W3g, DecodesActionsAsEachVersionLaysThemOut) {
  struct Case {
    w3g::Version version;
    std::string action;
    std::string json;
    std::string profiles;
  };
  const std::string card = little(1, 8) + little(2, 4) + little(3, 4);
  const std::vector<Case> cases = {
      {{6}, "\x10\4oepo", R"("order":{"flags":4,"order":1869636975,"agent":0})"},
      {{6}, "\x65", "openSkillMenu"},
      {{6}, "\x62" + little(7, 8), R"("triggerResume":{"thread":7,"counter":0})"},
      {{12}, "\x10\4oepo" + little(8, 8), R"("order":{"flags":4,"order":1869636975,"agent":8})"},
      {{14, 6039}, "\x19\3", R"("selectSubgroupByIndex":{"index":3})"},
      {{14, 6039}, "\x1d\2" + little(6, 4), R"("removeFromQueue":{"position":2,"type":6})"},
      {{14, 0}, "\x1a", "refreshSubgroup"},
      {{26}, "\x06save\0"s, R"("saveGame":{"name":"save")"},
      {{26}, "\x6b\x61\0b\0\xff\0"s + little(-2, 4), R"("value":-2)"},
      {{26}, "\x68" + little(0x7fc00123, 4) + little(0x80000000, 8), "ping"},
      {{26}, "\x92\1\2", R"("unknown":"kgEC")"},
      {{26}, "\x16\1\2\0"s, R"("unknown":"FgECAA==")"},
      {{26}, "", "emptyBlock"},
      {{10032}, "\x06\x61\0b\0\1"s, R"("fileName":"b","quickSave":1)"},
      {{10032}, "\x77" + little(1, 8) + little(2, 4) + "hi", R"("data":"aGk=")"},
      {{10100}, "\x7b" + card, "commandCard", "\x39\3\0\0\0\0"s},
      {{10100}, "\x7a" + card, "commandCard", "\x38\3\0\0\0\0"s},
      {{10100}, "\x7a" + card, "commandCard", "\x39\3\0\0\0\0"s},
      {{10100}, "\x7b" + card, "commandCard", "\x38\3\0\0\0\0"s},
      {{10100}, "\x7b" + card, "commandCard"},
      {{10100}, "\x7a" + card, "commandCard"},
  };
  for (const auto& [version, action, json, profiles] : cases) {
    const std::string payload = lobby(profiles) + opening() + slot(9, block(1, action));
    EXPECT_THAT(commandsOf(readAndWrittenBack(fileOf(payload, version))),
                ElementsAre(HasSubstr(json)));
  }
}

TEST(W3g, RareRecordsAndEveryWritersPackingComeBack) {
  const std::string rare = lobby() + "\x1a\1\0\0\0"s + leave() + "\x1c\1\0\0\0"s + chat() +
                           slot(0, block(9, "\1") + block(9, "\2") + "\7", 0x1e) + chat() +
                           checksum() + "\x22\0\x2f"s + little(1, 8) + '\x23' + little(0, 10);
  EXPECT_THAT(
      commandsOf(readAndWrittenBack(fileOf(rare))),
      ElementsAre(HasSubstr(R"("loading":true,"leave")"), HasSubstr(R"(true,"chat")"),
                  HasSubstr(R"(0 player 9 {"opensBlock":true)"), HasSubstr("resume"),
                  HasSubstr("unknownBlocks"), HasSubstr(R"(false,"chat")"),
                  HasSubstr("otherRecord"), HasSubstr("countdown"), HasSubstr("otherRecord")));
  const std::string payload = lobby() + records();
  for (const DeflateSettings settings :
       {DeflateSettings{6, 15, 8, true}, {6, 15, 8, false}, {1, 13, 9, false}}) {
    readAndWrittenBack("GRBN prefix" + fileOf(payload, {26}, {settings}) + "NGIS trailer");
  }
  EXPECT_TRUE(readAndWrittenBack(fileOf(payload + little(0, 8))).ending.complete);
  EXPECT_FALSE(readAndWrittenBack(fileOf(payload + "\x99 unknown")).ending.complete);
  EXPECT_TRUE(readAndWrittenBack(fileOf(lobby() + opening() + leave())).ticks.empty());
  const std::string early = lobby() + opening() + slot(9, "", 0x1e) + "\x20\4wxyz";
  EXPECT_EQ(readAndWrittenBack(fileOf(early, {2})).ticks.at(0).record().hashes.size(), 1);
}

TEST(W3g, ACutOffFileGivesItsWholeSlotsAndADamagedOneIsRefused) {
  const std::string file = fileOf(lobby() + records(), {10032}, {.blockBytes = 64});
  const std::vector<std::string> whole = contentOf(imported(file, "a.w3g"));
  damageEverywhere(file, "w3g", [&](const std::string& damaged, const WholeReplay& replay) {
    ASSERT_LT(damaged.size(), file.size());
    EXPECT_FALSE(replay.ending.complete);
    EXPECT_EQ(contentOf(imported(exported(replay, "w3g"), "again.w3g")),
              std::vector(whole.begin(), whole.begin() + replay.ticks.size()));
  });
}

TEST(W3g, APayloadThatReadsComesBackWhateverItsBytes) {
  const std::string payload = lobby() + records();
  std::size_t read = 0;
  for (std::size_t place = 0; place < payload.size(); ++place) {
    for (const int flip : {0x01, 0x02, 0xff}) {
      std::string changed = payload;
      changed[place] = static_cast<char>(changed[place] ^ flip);
      const std::string file = fileOf(changed);
      std::optional<WholeReplay> replay;
      try {
        replay = imported(file, "a.w3g");
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("lobby"));
        continue;
      }
      EXPECT_TRUE(exported(*replay, "w3g") == file) << place << " ^ " << flip;
      ++read;
    }
  }
  EXPECT_GT(read, payload.size());
}

TEST(W3g, ExportsEditsAndRefusesWhatItCannotHold) {
  const WholeReplay replay = imported(fileOf(lobby() + records()) + "NGIS", "a.w3g");
  const auto after = [](const WholeReplay& changed) {
    return imported(exported(changed, "w3g"), "b.w3g");
  };
  EXPECT_THAT(commandsOf(after(edited(replay, "[5]", "[5,6]")))[3], HasSubstr("[5,6]"));
  EXPECT_THAT(commandsOf(after(edited(replay, R"("gg")", R"("wp")")))[2], HasSubstr("wp"));
  EXPECT_EQ(jsonAt(after(edited(replay, "Ld.a", "New map")).header.config, "map"), "New map");
  EXPECT_EQ(after(firstTicks(replay, 2)).header.metadata.at("durationMs"), "100");
  EXPECT_FALSE(exported(firstTicks(replay, 2), "w3g").ends_with("NGIS"));
  EXPECT_THAT(refusalOf(replay, R"("version":26)", R"("version":6)", "w3g"),
              HasSubstr("tick 0: w3g cannot hold this orderAtPoint.agent"));
  EXPECT_THAT(refusalOf(replay, "250000", "70000000", "w3g"), HasSubstr("65535 ms"));
  EXPECT_THAT(refusalOf(replay, R"("name":"Ana")", R"("name":"Anna")", "w3g"),
              HasSubstr("the source \"Ana\""));
  EXPECT_THAT(refusalOf(replay, "gameName", "gameNmae", "w3g"), HasSubstr("\"gameName\""));
}

/// What w3gjs makes of a file: its duration, its time slots and their sum, and its command blocks.
std::string readByW3gjs(const std::string& file) {
  const TempFolder folder;
  folder.write("cut.w3g", file);
  folder.write("read.js", R"(
const replay = new (require("w3gjs").default)();
let slots = 0, sum = 0, blocks = 0;
replay.on("gamedatablock", (record) => {
  if (record.commandBlocks) slots++, sum += record.timeIncrement, blocks += record.commandBlocks.length;
});
replay.parse("cut.w3g").then((game) => process.stdout.write([game.duration, slots, sum, blocks].join(" ")));
)");
  return mustRun(folder,
                 fmt::format("NODE_PATH='{}' node read.js", sourcePath("build-node/node_modules")));
}

struct Counts {
  explicit Counts(const WholeReplay& replay) {
    for (const TickBuffer& tick : replay.ticks)
      milliseconds += tick.microseconds.value_or(0) / 1000;
    const Schema& schema = replay.header.model.commandSchema;
    forEachCommand(replay, [&](auto, Bytes payload) {
      ++kinds[schema.kindOf(payload)];
      ++commands;
      if (schema.toJson(payload).starts_with(R"({"opensBlock":true)")) ++blocks;
    });
  }

  std::map<std::string, std::size_t> kinds;
  std::size_t commands = 0;
  std::size_t blocks = 0;
  std::size_t milliseconds = 0;
};

TEST(W3g, W3gjsReadsACutGameAtItsNewLength) {
  if (!std::filesystem::exists(sourcePath("build-node/node_modules/w3gjs"))) {
    GTEST_SKIP() << "tools/test installs w3gjs";
  }
  const WholeReplay made = imported(fileOf(lobby() + records()), "a.w3g");
  EXPECT_EQ(readByW3gjs(exported(firstTicks(made, 2), "w3g")), "100 2 100 1");
  SKIP_WITHOUT_CORPUS();
  forEachCorpusFile("w3g", [](const CorpusFile& file) {
    if (file.number("version") <= 6) return;  // w3gjs knows only the longer header.
    const std::size_t ticks = std::min<std::size_t>(file.ticks / 2, 3000);
    const WholeReplay cut = firstTicks(imported(file.bytes, file.path), ticks);
    const Counts counts(cut);
    EXPECT_EQ(readByW3gjs(exported(cut, "w3g")),
              fmt::format("{0} {1} {0} {2}", counts.milliseconds, ticks, counts.blocks));
  });
}

void expectHeaderOf(const CorpusFile& file, const Header& header) {
  EXPECT_EQ(jsonAt(header.config, "version"), file.expect.get("version").raw());
  EXPECT_EQ(jsonAt(header.config, "build"), file.expect.get("build").raw());
  EXPECT_EQ(jsonAt(header.config, "map"), file.text("map"));
  EXPECT_EQ(header.metadata.at("durationMs"), file.expect.get("duration_ms").raw());
  EXPECT_EQ(header.seed, file.number("random_seed"));
  ASSERT_EQ(header.sources.size(), file.expect.get("players").size());
  std::size_t index = 0;
  for (const Json& player : file.expect.get("players")) {
    EXPECT_EQ(jsonAt(header.config, fmt::format("players/{}/id", index)), player.get("id").raw());
    const std::string name(player.get("name").asString());
    constexpr std::size_t longestLobbyName = 15;
    const std::string& source = header.sources[index++];
    EXPECT_EQ(name.size() == longestLobbyName ? source.substr(0, name.size()) : source,
              name.empty() ? fmt::format("player {}", player.get("id").raw()) : name);
  }
}

TEST(W3g, TheCorpusReadsAsExpectedAndComesBack) {
  SKIP_WITHOUT_CORPUS();
  forEachCorpusFile("w3g", [](const CorpusFile& file) {
    const WholeReplay replay = imported(file.bytes, file.path);
    EXPECT_EQ(replay.ticks.size(), file.ticks);
    EXPECT_TRUE(replay.ending.complete);
    expectHeaderOf(file, replay.header);
    EXPECT_EQ(findAttachment(replay.header.attachments, "w3g/lobby.spelling"), nullptr);
    Counts counts(replay);
    const Json& counted = file.expect.get("counted");
    EXPECT_EQ(counts.milliseconds, file.number("time_increment_sum_ms"));
    EXPECT_EQ(counts.blocks, file.number("command_blocks"));
    EXPECT_EQ(counts.kinds["chat"], file.number("chat_messages"));
    EXPECT_EQ(counts.kinds["leave"], file.number("leave_records"));
    EXPECT_EQ(counts.kinds["unknown"], counted.get("blocks_with_unknown_action").asInteger<int>());
    EXPECT_EQ(
        counts.commands - counts.kinds["chat"] - counts.kinds["leave"] - counts.kinds["unknown"],
        counted.get("actions").asInteger<int>());
    EXPECT_LE(100 * counts.kinds["unknown"], counts.blocks);
    EXPECT_TRUE(rebuilt(replay, "w3g") == file.bytes);
  });
}

}  // namespace
}  // namespace replay::test
