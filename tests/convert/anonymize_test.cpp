#include <fmt/format.h>

#include <random>

#include "container/history.h"
#include "core/error_from.h"
#include "core/json.h"
#include "core/text.h"
#include "fixtures/random_replay.h"
#include "foreign_files.h"
#include "replay/convert.h"

namespace replay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Buffer bytesOf(std::string_view text) { return toBuffer(asBytes(text)); }

struct Anonymous {
  explicit Anonymous(const WholeReplay& original, const AnonymizeOptions& options = {}) {
    const Buffer file = original.toRply();
    Reader reader = readerOf(file);
    replay = WholeReplay::read(*anonymize(reader, report, options));
    for (const FreeText& place : report.unsettled) paths.push_back(place.path);
  }

  WholeReplay replay;
  AnonymizeReport report;
  std::vector<std::string> paths;
};

/// A game of JSON commands and states, in which the first source gives one command a tick.
WholeReplay gameOf(std::vector<std::string> sources, const std::vector<std::string>& commands,
                   const Schema& schema = Schema::json()) {
  WholeReplay game{{.model = {"own", "1.2", "", {20, 1}, schema, Schema::json()},
                    .sources = std::move(sources)}};
  for (const std::string& command : commands)
    game.addTick().addCommand(0, schema.fromJson(command));
  return game;
}

/// Gives each tick a hash, a keyframe and history for its state.
void addStates(WholeReplay& game, const std::vector<std::string>& states) {
  HistoryEncoder history(Schema::json());
  for (std::size_t index = 0; index < states.size(); ++index) {
    TickBuffer& tick = game.ticks.at(index);
    tick.addHash({{}, asBytes(fmt::format("{:04}", index))});
    tick.keyframe = Keyframe{bytesOf(states[index])};
    tick.history = toBuffer(history.add(bytesOf(states[index])));
  }
}

/// Every byte that the replay holds, uncompressed.
std::string allOf(WholeReplay replay) {
  const Header& header = replay.header;
  std::string all = header.model.name + header.model.version + header.model.content + header.config;
  const auto addAttachments = [&](const std::vector<Attachment>& attachments) {
    for (const Attachment& each : attachments) all.append(each.name).append(asText(each.data));
  };
  for (const auto& [key, value] : header.metadata) all.append(key).append(value);
  for (const std::string& source : header.sources) all += source;
  all += asText(header.startState.value_or(Buffer()));
  addAttachments(header.attachments);
  addAttachments(replay.ending.attachments);
  for (const UnknownBlock& block : replay.ending.unknownBlocks) all += asText(block.body);
  for (TickBuffer& tick : replay.ticks) {
    for (const std::string& source : tick.joined) all += source;
    for (const Command& command : tick.record().commands) all += asText(command.payload);
    for (const Hash& hash : tick.record().hashes) all += hash.channel;
    for (const Rejection& each : tick.rejections) all += each.reason;
    for (const Marker& each : tick.markers) all += each.name;
    addAttachments(tick.attachments);
    all += asText(tick.history.value_or(Buffer()));
    if (tick.keyframe)
      all.append(asText(tick.keyframe->save)).append(asText(tick.keyframe->viewOrSave()));
  }
  return all;
}

TEST(Anonymize, LeavesAGameOfNumbersAndKindsAsItIs) {
  WholeReplay game = gameOf({"p1", "server"}, {R"({"type":"move","to":{"x":1,"y":2},"by":"p1"})",
                                               R"({"jump":{"force":3}})"});
  game.header.config = R"({"gravity":9.8,"map":{"width":3,"height":4}})";
  addStates(game, {R"({"units":[{"hitPoints":3}]})", R"({"units":[], "far":"Infinity"})"});
  const Anonymous result(game);
  EXPECT_THAT(result.paths, IsEmpty());
  EXPECT_FALSE(result.report.firstChangedTick);
  EXPECT_EQ(result.replay, game);
}

TEST(Anonymize, FindsTextInEveryPartWhereSourcesAreSeats) {
  WholeReplay game = gameOf({"p1"}, {R"({"type":"join","name":"Ida Moss"})", R"(["chat","hello"])",
                                     R"({"op":"chat","text":"hello"})",
                                     R"({"type":"later","do":{"type":"say","text":"hello"}})"});
  game.header.config = R"({"players":[{"seat":"p1","saves":"/home/ida"}],"scores":{"ida":1}})";
  game.header.startState = bytesOf(R"({"chat":[{"text":"hello"}]})");
  addStates(game, {R"({"name":"Ida Moss"})"});
  game.ticks[0].markers = {{"Ida said hello", true}, {"watch Ida", false}};
  EXPECT_THAT(Anonymous(game).paths,
              testing::UnorderedElementsAre("config.players.saves", "config.scores:keys",
                                            "startState.chat.text", "commands.join.name",
                                            "commands", "commands.op", "commands.text",
                                            "commands.later.do.type", "commands.later.do.text",
                                            "state.name", "markers.game", "markers.added"));
}

TEST(Anonymize, TakesOrdinaryKeysForFields) {
  WholeReplay game =
      gameOf({"p1", "p2"},
             {R"({"type":"move","unit":3,"x":4,"targetId":7,"queued":true})", R"({"flap":true})",
              R"({"type":"attack","targetId":4294967295,"when":1700000000000})",
              R"({"Cast":{"SpellId":3,"Overcharged":true}})", R"({"dive":{"vigour":1}})",
              R"({"dive":{"vigour":2}})", R"({"Throttle":1,"DPS":2})"});
  game.header.config = R"({"MapWidth":30,"Asteroids":4,"Rules":{"FogOfWar":true,"TimeLimit":90}})";
  addStates(game, {R"({"units":[{"id":1,"hp":3,"burning":true}],"rng":11400714819323198485})",
                   R"({"comets":[{"tail":1},{"tail":2}],"grid":18374686479671623680})"});
  for (const char* channel : {"physics", "unit_positions", "hand_p1"})
    game.ticks[0].addHash({channel, asBytes("1234")});
  for (const char* version : {"1.0.0.0", "1.12.3.456-rc1", "20260131", "sha256:9f86d081884c7d65"}) {
    game.header.model.version = version;
    EXPECT_THAT(Anonymous(game).paths, IsEmpty()) << version;
  }
}

TEST(Anonymize, ListsAndBlanksNamesAndIdsThatStandWhereFieldsAndNumbersDo) {
  const auto namesNobody =
      Not(testing::AnyOf(HasSubstr("Moss"), HasSubstr("moss"), HasSubstr("Lind"), HasSubstr("lind"),
                         HasSubstr("113")));
  const auto expectFound = [&](const WholeReplay& game, const std::string& path) {
    SCOPED_TRACE(allOf(game));
    EXPECT_THAT(Anonymous(game).paths, ElementsAre(path));
    EXPECT_THAT(Anonymous(game, {.keep = {path}}).replay, game);
    const Anonymous blanked(game, {.blank = {path}});
    EXPECT_THAT(blanked.paths, IsEmpty());
    EXPECT_THAT(allOf(blanked.replay), namesNobody);
  };
  const std::vector<std::pair<std::string, std::string>> configs = {
      {R"({"IdaMoss":1500,"bo_lind":1320})", "config:keys"},
      {R"({"moss":1500,"lind":1320})", "config:keys"},
      {R"({"spawnRate":1,"IdaMoss":1500})", "config:keys"},
      {R"({"teams":[{"IdaMoss":1},{"BoLind":2}]})", "config.teams:keys"},
      {R"({"friends":{"moss":1500,"lind":false}})", "config.friends:keys"},
      {R"({"peers":[{"id":1,"moss-laptop":7450}]})", "config.peers:keys"},
      {R"({"host":[203,0,113,9]})", "config.host"},
      {R"({"steamID":48291137})", "config.steamID"},
      {R"({"seed":76561198000011342})", "config.seed"},
      {R"({"n":7.656119801130000e16})", "config.n"},
      {R"({"guestIds":[-4829113700]})", "config.guestIds"}};
  for (const auto& [config, path] : configs) {
    WholeReplay game = gameOf({"p1"}, {});
    game.header.config = config;
    expectFound(game, path);
    EXPECT_THAT(allOf(Anonymous(game, {.blank = {"config"}}).replay), namesNobody);
  }
  expectFound(gameOf({"p1"}, {R"({"invite":{"moss":true}})"}), "commands.invite:keys");
  expectFound(gameOf({"p1"}, {R"({"invite":{"moss":true}})", R"({"invite":{"lind":true}})"}),
              "commands.invite:keys");
  expectFound(gameOf({"p1"}, {R"({"type":"ask","who":{"type":"Moss"}})"}), "commands.ask.who.type");
  expectFound(gameOf({"p1"}, {R"({"type":"join","phone":15550101130})"}), "commands.join.phone");
  expectFound(gameOf({"p1"}, {R"({"scalars":{"u64":"76561198000011342"}})"}, everythingSchema()),
              "commands.scalars.u64");
  for (const char* text : {"1.2 build 203.0.113.9", "1.2-76561198000011342", "2.0+4829113700",
                           "3c:22:fb:1a:11:30", "3C-22-FB-1A-11-30", "2001:db8::113"}) {
    WholeReplay game = gameOf({"p1"}, {});
    game.header.model.version = text;
    expectFound(game, "model.version");
  }
  WholeReplay game = gameOf({"p1"}, {"1"});
  addStates(game, {R"({"t":1,"IdaMoss":3})"});
  expectFound(game, "state:keys");
  game.ticks[0].keyframe.reset();
  game.ticks[0].history.reset();
  game.ticks[0].addHash({"hand_IdaMoss", asBytes("1234")});
  expectFound(game, "channels");
}

TEST(Anonymize, BlankingTheConfigTakesItsIdsAndLeavesItsAmounts) {
  WholeReplay game = gameOf({"p1"}, {R"({"dive":{"vigour":1}})", R"({"dive":{"vigour":2}})"});
  game.header.config = R"({"guestId":4829137,"startGold":100000})";
  const Anonymous result(game, {.blank = {"config", "commands"}});
  EXPECT_EQ(result.replay.header.config, R"({"guestId":0,"startGold":100000})");
  EXPECT_EQ(commandsOf(result.replay), commandsOf(game));
}

TEST(Anonymize, RefusesAMistypedPathButNotOneThatOtherReplaysMayHave) {
  const auto problemWith = [](const WholeReplay& game, const AnonymizeOptions& options) {
    const auto error = errorFrom([&] { static_cast<void>(Anonymous(game, options)); });
    return std::string(error ? error->what() : "");
  };
  WholeReplay game = gameOf({"p1"}, {R"({"type":"join","badge":123456})"});
  EXPECT_EQ(problemWith(game, {.blank = {"config.host", "state.name", "attachments.log",
                                         "commands.rename.name", "commands.join.clan"}}),
            "");
  game.header.config = R"({"steamId":1})";
  EXPECT_THAT(problemWith(game, {.blank = {"config.steamID"}}), HasSubstr(R"(mean "steamId")"));
  EXPECT_THAT(problemWith(game, {.blank = {"config.host"}}), HasSubstr("one of: steamId"));
  EXPECT_THAT(problemWith(game, {.blank = {"commands.jion.badge"}}), HasSubstr(R"(mean "join")"));
  EXPECT_THAT(problemWith(game, {.keep = {"commands.join.bagde"}}), HasSubstr(R"(mean "badge")"));
  EXPECT_EQ(problemWith(game, {.blank = {"commands.join", "commands.coin", "config:keys"}}), "");

  const WholeReplay typed = gameOf({"p1"}, {R"({"blob":"SWRh"})"}, everythingSchema());
  EXPECT_EQ(problemWith(typed, {.keep = {"commands"}, .blank = {"commands.lists.units.name"}}), "");
  EXPECT_THAT(problemWith(typed, {.blank = {"commands.lists.units.nickname"}}),
              HasSubstr(R"("commands.lists.units" has no "nickname")"));
}

TEST(Anonymize, ReplacesTheNameOfARomsFileUnlessItIsKept) {
  const WholeReplay movie = imported(
      "version 3\nromFilename Ida Moss - Kart\nport0 1\nport1 0\nport2 0\n|0|R.......|||\n",
      "a.fm2");
  EXPECT_EQ(Anonymous(movie).replay.header.metadata.at("romFilename"), "game");
  EXPECT_EQ(Anonymous(movie, {.keep = {"metadata.romFilename"}}).replay.header.metadata,
            movie.header.metadata);
}

TEST(Anonymize, TakesRawCommandsAndBytesForOpaque) {
  const WholeReplay raw = gameOf({"p1"}, {R"("SWRh")"}, Schema());
  EXPECT_TRUE(Anonymous(raw).report.unsettled.at(0).hasBytes);
  const WholeReplay typed = gameOf(
      {"p1"},
      {R"({"scalars":{"colour":"red","u64":"18446744073709551615"}})", R"({"blob":"SWRh"})",
       R"({"lists":{"bytes":[73,100,97],"texts":["Ida"],"blobs":["SWRh"],"units":[{"name":"Ida"}]}})"},
      everythingSchema());
  EXPECT_THAT(Anonymous(typed).paths,
              ElementsAre("commands.blob", "commands.lists.bytes", "commands.lists.texts",
                          "commands.lists.blobs", "commands.lists.units.name"));
  const Anonymous blanked(typed, {.blank = {"commands"}});
  EXPECT_THAT(allOf(blanked.replay), Not(HasSubstr("Ida")));
  EXPECT_EQ(blanked.report.firstChangedTick, Tick{1});
}

TEST(Anonymize, ReplacesAnAccountsNumberAsTextAndAsNumber) {
  const Anonymous result(
      gameOf({"76561198000000042", "steam:76561198000000077", "Ida#31415"},
             {R"({"to":76561198000000077,"by":"76561198000000042"})", R"({"gold":31415})"}));
  EXPECT_THAT(result.replay.header.sources, ElementsAre("10000000000000001", "AnonC", "AnonB"));
  EXPECT_THAT(commandsOf(result.replay).front(),
              HasSubstr(R"({"to":10000000000000002,"by":"10000000000000001"})"));
  // So short a number may be the game's own.
  EXPECT_THAT(result.paths, ElementsAre("commands.gold"));
  EXPECT_EQ(result.report.people, 3);
}

TEST(Anonymize, BlanksAnIdThatIsANumberIfAsked) {
  const WholeReplay game = gameOf(
      {"p1"}, {R"({"scalars":{"u32":48291377,"u64":"76561198000000042"}})"}, everythingSchema());
  EXPECT_THAT(commandsOf(Anonymous(game, {.blank = {"commands.scalars.u64"}}).replay),
              ElementsAre(HasSubstr(R"("u32":48291377,"u64":0,)")));
}

TEST(Anonymize, LeavesFieldsAndKindsThatOnlyLookLikeANameOrChat) {
  const Anonymous result(gameOf({"Max"}, {R"({"type":"marchAt","max":1,"max_speed":2,"Max":3})",
                                          R"({"type":"team_chat"})", R"({"type":"SendChat"})"}));
  EXPECT_THAT(commandsOf(result.replay),
              ElementsAre(R"(0 AnonA {"type":"marchAt","max":1,"max_speed":2,"AnonA":3})"));
  EXPECT_THAT(result.paths, ElementsAre("commands.marchAt:keys"));
}

TEST(Anonymize, ReplacesANameInAnyCaseAndInKeys) {
  const Anonymous result(gameOf(
      {"Işık", "Straße", "Ștefan", "Άρης", "Ґанна", "Ấn Độ"},
      {R"(["IŞIK","STRASSE","ștefan","ΑΡΗΣ","ґанна","ấn độ","A\u0302\u0301n Độ",{"άρης":1}])"}));
  EXPECT_THAT(
      commandsOf(result.replay).front(),
      HasSubstr(R"(["AnonA","AnonB","AnonC","AnonD","AnonE","AnonF","AnonF",{"AnonD":1}])"));
  EXPECT_THAT(result.paths, IsEmpty());
}

TEST(Anonymize, FindsNamesOfAnyLengthAtAPlaceThatHasHadManyOtherTexts) {
  const std::string longName(300, 'w');
  std::vector<std::string> commands;
  for (const std::string& text : std::vector<std::string>{"a1", "a2", "a3", "a4", "a5", "a6", "Q",
                                                          "to q", "[X]ZOE!", "ｑ", longName}) {
    commands.push_back(fmt::format(R"({{"type":"play","card":"{}"}})", text));
  }
  Anonymous result(gameOf({"Q", "[x]Zoë", longName}, commands));
  std::vector<std::string> cards;
  for (TickBuffer& tick : result.replay.ticks) {
    JsonDocument document;
    cards.emplace_back(
        document.parse(asText(tick.record().commands[0].payload)).get("card").asString());
  }
  EXPECT_THAT(cards, ElementsAre("a1", "a2", "a3", "a4", "a5", "a6", "AnonA", "to AnonA", "AnonB!",
                                 "AnonA", "AnonC"));
  EXPECT_THAT(result.paths, ElementsAre("commands.play.card"));
}

TEST(Anonymize, SearchesEveryPlaceOfMoreThanItRemembers) {
  constexpr int places = 30'000;
  std::string command = R"({"type":"deal")";
  for (int place = 0; place < places; ++place)
    command += fmt::format(R"(,"a{}b{}":{{"x":"for Ida"}})", place / 1000, place % 1000);
  command += "}";
  const Anonymous result(gameOf({"Ida"}, {command, command}));
  EXPECT_THAT(allOf(result.replay), Not(HasSubstr("Ida")));
  EXPECT_EQ(std::ssize(result.paths), places);
}

TEST(Anonymize, FindsANameWithJsonsEscapesAndLeavesOneInTheContentToTheUser) {
  WholeReplay game = gameOf({"Carol#12", "Zoë"}, {R"("Carol")"});
  game.header.attachments = {{"log.json", bytesOf(R"({"w":"Zo\u00eb"})")}};
  game.header.model.content = "Carol mod";
  const Anonymous result(game);
  EXPECT_THAT(allOf(result.replay),
              HasSubstr(R"(Carol modAnonAAnonBlog.json{"w":"AnonB"}"AnonA")"));
  EXPECT_THAT(result.paths, ElementsAre("model.content", "attachments.log.json"));
}

TEST(Anonymize, FindsANameWithTheEscapesOfAJsonPointer) {
  const Anonymous result(gameOf({"~Carol/x~"}, {R"("#/players/~0Carol~1x~0")"}));
  EXPECT_THAT(allOf(result.replay), HasSubstr(R"("#/players/AnonA")"));
}

TEST(Anonymize, GivesEachOfManyPeopleAnAliasOfTheirOwnInOrder) {
  std::vector<std::string> people;
  people.reserve(20'000);
  while (people.size() < 20'000) people.push_back(fmt::format("user_{:04x}_", people.size()));
  WholeReplay game = gameOf(people, {});
  for (const std::string& name : people)
    game.addTick().addCommand(0, asBytes(fmt::format(R"("@{}")", name)));
  Anonymous result(game);
  const std::vector<std::string>& aliases = result.replay.header.sources;
  EXPECT_EQ(std::ranges::adjacent_find(aliases, std::greater_equal()), aliases.end());
  EXPECT_EQ(asText(result.replay.ticks.back().record().commands[0].payload),
            fmt::format(R"("@{}")", aliases.back()));
}

TEST(Anonymize, KeepsWhatTheGameProducedUntilItsInputChanges) {
  WholeReplay game = gameOf({"p1"}, {"1", "2", R"({"type":"chat","text":"hello"})", "4"});
  addStates(game, {"[1]", "[2]", "[3]", "[4]"});
  game.ticks[1].rejections = {{0, "too far"}};
  Anonymous result(game, {.keep = {"rejections"}});
  EXPECT_EQ(result.report.firstChangedTick, Tick{2});
  for (const std::size_t tick : {0, 1})
    EXPECT_EQ(describe(result.replay.ticks[tick].record()), describe(game.ticks[tick].record()));
  for (const std::size_t tick : {2, 3}) {
    const TickRecord& record = result.replay.ticks[tick].record();
    EXPECT_TRUE(record.hashes.empty() && record.keyframe == nullptr && !record.history);
  }
  EXPECT_EQ(Anonymous(game, {.keep = {"commands.chat", "rejections"}}).replay, game);

  EXPECT_THAT(Anonymous(game, {.blank = {"rejections"}}).replay.ticks[1].rejections,
              ElementsAre(Rejection{0, ""}));

  game.ticks[1].joined = {"Ida"};
  EXPECT_EQ(Anonymous(game).report.firstChangedTick, Tick{1});
  game.header.config = R"({"host":"Ida"})";
  EXPECT_EQ(Anonymous(game).report.firstChangedTick, Tick{0});
}

TEST(Anonymize, DropsOnlyTheStatesThatHoldBlankedText) {
  WholeReplay game = gameOf({"p1"}, {"1", "2", "3", "4"});
  const std::vector<std::string> states = {R"({"tip":"","n":1})", R"({"tip":"hello","n":2})",
                                           R"({"tip":"","n":3})", R"({"tip":"","n":4})"};
  addStates(game, states);
  Anonymous result(game, {.blank = {"state.tip"}});
  EXPECT_FALSE(result.report.firstChangedTick);
  ViewTracker views;
  for (std::size_t tick = 0; tick < states.size(); ++tick) {
    TickRecord record = result.replay.ticks[tick].record();
    EXPECT_EQ(record.hashes.size(), 1);
    EXPECT_EQ(std::exchange(record.keyframe, nullptr) == nullptr, tick == 1);
    views.add(record);
    EXPECT_EQ(asText(views.view().value_or(Bytes())), tick == 1 ? "" : states[tick]);
  }
}

TEST(Anonymize, SearchesWhatTheGameMakesAnew) {
  WholeReplay again = gameOf({"AnonA"}, {"1"});
  addStates(again, {R"({"winner":"AnonA","machine":"idas-laptop"})"});
  const Buffer file = again.toRply();
  const auto resimulate = [&](RecordReader& renamed) {
    EXPECT_THAT(WholeReplay::read(renamed).header.sources, ElementsAre("AnonA"));
    return std::make_unique<Reader>(readerOf(file));
  };
  EXPECT_THAT(Anonymous(gameOf({"Ida"}, {"1"}), {.resimulate = resimulate}).paths,
              ElementsAre("state.machine"));
}

TEST(Anonymize, ASecretAnywhereIsGoneOrListedAndBlankingWhatIsListedRemovesIt) {
  using Plant = std::function<void(WholeReplay&, const std::string& text, const std::string& json)>;
  const std::vector<Plant> plants = {
      [](auto& game, auto& text, auto&) { game.header.model.version = text; },
      [](auto& game, auto& text, auto&) { game.header.model.content = text; },
      [](auto& game, auto& text, auto&) { game.header.config = text; },
      [](auto& game, auto&, auto& json) { game.header.config = json; },
      [](auto& game, auto& text, auto&) { game.header.metadata[text] = text; },
      [](auto& game, auto& text, auto&) { game.ticks[1].joined.push_back(text); },
      [](auto& game, auto& text, auto&) { game.header.startState = bytesOf(text); },
      [](auto& game, auto&, auto& json) { game.header.startState = bytesOf(json); },
      [](auto& game, auto&, auto& json) { game.ticks[1].addCommand(0, asBytes(json)); },
      [](auto& game, auto& text, auto&) {
        game.ticks[1].rejections = {{0, text}};
      },
      [](auto& game, auto& text, auto&) {
        game.ticks[1].markers.push_back({text, true});
      },
      [](auto& game, auto& text, auto&) {
        game.ticks[1].markers.push_back({text, false});
      },
      [](auto& game, auto& text, auto&) {
        game.ticks[1].addHash({"by " + text, asBytes("1234")});
      },
      [](auto& game, auto&, auto& json) {
        addStates(game, {"1", json, "2"});
      },
      [](auto& game, auto&, auto& json) {
        addStates(game, {"1", json, "2"});
        game.ticks[1].keyframe = Keyframe{bytesOf("1")};
      },
      [](auto& game, auto& text, auto&) {
        game.ticks[1].keyframe = Keyframe{bytesOf(text), bytesOf("1")};
      },
      [](auto& game, auto& text, auto&) {
        game.ticks[1].attachments = {{text, {}}};
      },
      [](auto& game, auto& text, auto&) {
        game.header.attachments = {{"a.spelling", bytesOf(text)}};
      },
      [](auto& game, auto& text, auto&) {
        game.ending.attachments = {{"b", bytesOf(text + '\0')}};
      },
      [](auto& game, auto& text, auto&) {
        game.ending.unknownBlocks = {{900, true, bytesOf(text)}};
      },
  };
  const std::array<std::string, 4> secrets = {"moss", "Ida moss", "moss@example.invalid",
                                              "/home/moss"};
  const std::array<std::string_view, 5> wrappers = {"[{}]", R"({{"a":{}}})", "[1,{}]",
                                                    R"({{"type":"act","with":{}}})",
                                                    R"({{"odd key":{},"n":1}})"};
  std::mt19937 random(5);
  for (std::size_t round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    WholeReplay game = gameOf({random() % 2 == 0 ? "p1" : "Bo"}, {"1", "2", "3"});
    const std::string& text = secrets.at(random() % secrets.size());
    std::string json = random() % 3 == 0 ? fmt::format(R"({{"n":1,"by":{{"{}":1}}}})", text)
                                         : fmt::format(R"("{}")", text);
    for (auto depth = random() % 4; depth > 0; --depth)
      json = fmt::format(fmt::runtime(wrappers.at(random() % wrappers.size())), json);
    plants[round % plants.size()](game, text, json);

    const Anonymous first(game);
    const Anonymous blanked(game, {.blank = first.paths});
    ASSERT_THAT(blanked.paths, IsEmpty());
    ASSERT_THAT(allOf(WholeReplay::fromRply(blanked.replay.toRply())), Not(HasSubstr("moss")));
    ASSERT_THAT(Anonymous(game, {.keep = first.paths}).paths, IsEmpty());
  }
}

TEST(Anonymize, ListsWhatAFormatsScrubberDoesNotKnow) {
  const WholeReplay movie = imported(
      "version 3\nromFilename /home/moss/game\ncomment author Ida\nmoss wrote this\n"
      " moss too\nport0 1\nport1 0\nport2 0\n|0|R.......||| moss\n",
      "a.fm2");
  EXPECT_THAT(Anonymous(movie).paths, ElementsAre("metadata.moss"));
  EXPECT_THAT(allOf(Anonymous(movie, {.blank = {"metadata"}}).replay),
              testing::AllOf(HasSubstr("romFilenamegame"), Not(HasSubstr("moss"))));

  const WholeReplay match = imported(
      R"(start {"settings":{"PlayerData":[{"Name":"Ida","Civ":"gaul"}]},"lobbyNote":"hello"}
moss was here
turn 0 200
cmd 1 {"type":"train","template":"units/gaul/sword"}
cmd 1 {"type":"rename","name":"moss"}
end
hash 0011
)",
      "commands.txt");
  EXPECT_THAT(Anonymous(match).paths, ElementsAre("config.lobbyNote", "commands.rename.name"));
  Anonymous blanked(match, {.blank = {"config", "commands"}});
  EXPECT_THAT(exported(blanked.replay, "0ad"),
              testing::AllOf(HasSubstr("units/gaul/sword"), HasSubstr("hash 0011"),
                             Not(HasSubstr("moss")), Not(HasSubstr("Ida"))));
}

}  // namespace
}  // namespace replay::test
