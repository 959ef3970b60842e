#include <gmock/gmock.h>

#include "convert/formats.h"
#include "fixtures/random_replay.h"
#include "os/memory_io.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

WholeReplay replayOf(const Schema& schema, const std::vector<std::string>& commands,
                     const std::string& source = "p1") {
  WholeReplay replay{
      .header = {.model = {.tickRate = {4, 1}, .commandSchema = schema}, .sources = {source}}};
  for (const std::string& command : commands)
    replay.addTick().addCommand(0, schema.fromJson(command));
  return replay;
}

std::string csvOf(const WholeReplay& replay) {
  Buffer text;
  replay.writeTo(
      *formatNamed("csv").write(std::make_unique<MemoryOutput>(text), replay.header, {}));
  return std::string(asText(text));
}

std::vector<std::string> commandsIn(std::string_view csv) {
  const auto reader = openReplay(std::make_unique<MemoryInput>(asBytes(csv), "orders.csv"),
                                 {.commandSchema = everythingSchema()});
  std::vector<std::string> commands;
  while (const TickRecord* record = reader->next()) {
    for (const Command& command : record->commands) {
      commands.push_back(everythingSchema().toJson(command.payload));
    }
  }
  return commands;
}

TEST(Csv, HasAColumnForEachFieldThatAnyCommandHas) {
  EXPECT_EQ(csvOf(replayOf(Schema::json(), {R"({"type":"go","to":{"x":-3}})",
                                            R"({"type":"say","tick":"a,\"b\"","ids":[1,2]})"})),
            "tick,seconds,source,kind,rejected,type,to.x,command.tick,ids\r\n"
            "0,0.000,\"p1\",\"go\",,\"go\",-3,,\r\n"
            "1,0.250,\"p1\",\"say\",,\"say\",,\"a,\"\"b\"\"\",\"[1,2]\"\r\n");
}

TEST(Csv, PutsJsonMembersInTheirColumnsWhateverTheirOrderAndSpelling) {
  EXPECT_EQ(csvOf(replayOf(Schema::json(), {R"({"a":1,"b":[ 1, "\u0041" ],"c":inf})",
                                            R"({"c":"x","b":null,"a":2,"c":"last","type":"t"})",
                                            R"("left")", "{}"})),
            "tick,seconds,source,kind,rejected,a,b,c,type,command\r\n"
            "0,0.000,\"p1\",\"json\",,1,\"[1,\"\"A\"\"]\",Infinity,,\r\n"
            "1,0.250,\"p1\",\"t\",,2,,\"last\",\"t\",\r\n"
            "2,0.500,\"p1\",\"json\",,,,,,\"left\"\r\n"
            "3,0.750,\"p1\",\"json\",,,,,,\r\n");
}

TEST(Csv, PlayersTextIsNeverAFormula) {
  const std::string csv = csvOf(
      replayOf(Schema::json(),
               {R"j({"=key":"=1+1","b":"+a","c":" -2","d":"@SUM(A1)","e":"\u001b"})j"}, "=name"));
  EXPECT_THAT(csv, HasSubstr(R"("'=key")"));
  EXPECT_THAT(csv, HasSubstr(R"("'=name")"));
  EXPECT_THAT(csv, HasSubstr(R"j("'=1+1","'+a","' -2","'@SUM(A1)","\u001b")j"));
}

TEST(Csv, HasAByteOrderMarkOnlyWhereASpreadsheetNeedsOne) {
  EXPECT_TRUE(csvOf(replayOf(Schema(), {"\"AA==\""}, "игрок")).starts_with("\xef\xbb\xbftick,"));
  EXPECT_TRUE(csvOf(replayOf(Schema(), {"\"AA==\""})).starts_with("tick,"));
}

TEST(Csv, ReadsBackWithASchema) {
  const std::vector<std::string> commands = {
      R"({"serial":1,"idle":null})",
      R"({"serial":2,"move":{"x":-4,"y":0,"pace":{"walk":null}}})",
      R"({"serial":3,"say":"'=Zoë,\n\"hi\""})",
      R"({"serial":4,"lists":{"colours":["blue"],"units":[{"id":1,"x":2}]}})",
      R"({"serial":5,"pair":{"first":"12","second":{"id":7,"x":0}}})",
      R"({"serial":6,"batch":[{"serial":0,"blob":"+A=="}]})",
      R"({"serial":7,"say":""})"};
  EXPECT_EQ(commandsIn(csvOf(replayOf(everythingSchema(), commands))), commands);
}

TEST(Csv, ReadsATableAsASpreadsheetSavesIt) {
  EXPECT_EQ(commandsIn("Tick; Source; say;\r\n \r\n1; p1; \"a,b\";\r\n"),
            commandsIn("tick,source,say\n1,p1,\"a,b\""));
  EXPECT_THAT(
      commandsIn("\xef\xbb\xbfsource,tick,scalars.flag,scalars.colour\n,,,\np1,12.0,FALSE,red"),
      ::testing::ElementsAre(AllOf(HasSubstr("\"flag\":false"), HasSubstr("\"red\""))));
}

std::string faultIn(std::string_view csv) {
  return messageOf([&] { commandsIn(csv); });
}

TEST(Csv, ReadsNumbersAsTheSpreadsheetsCountrySpellsThem) {
  const auto clean = commandsIn("tick,source,scalars.f32\n0,p1,1.5\n1,p1,-2.125");
  for (const char* saved : {"tick;source;scalars.f32\r\n0;p1;1,5\r\n1;p1;-2,125\r\n",
                            "\nsep=;\ntick;source;scalars.f32\n0;p1;+1.50\n1;p1;-2.125",
                            "tick,source,scalars.f32\n0,p1,\"1,5\"\n1,p1,\"-2,125\""}) {
    EXPECT_EQ(commandsIn(saved), clean) << saved;
  }
}

TEST(Csv, RefusesANumberThatIsAmbiguousOrRoundedAndNamesItsColumn) {
  EXPECT_THAT(faultIn("tick;source\n1.000;p1"),
              HasSubstr("line 2: tick: the point in 1.000 may be a thousands"));
  EXPECT_THAT(faultIn("tick;source;scalars.f32\n1;p1;1.300"), HasSubstr("scalars.f32: the point"));
  EXPECT_THAT(faultIn("tick,source,serial\n1,p1,\"1,300\""), HasSubstr("serial: the comma"));
  for (const std::string grouped : {"1.234.567", "1 234", "1.234,5"}) {
    EXPECT_THAT(faultIn("tick;source;scalars.f64\n1;p1;" + grouped), HasSubstr("has thousands"));
  }
  for (const std::string rounded : {"1.23457E+11", "1,23457E+11", "1E+11"}) {
    EXPECT_THAT(faultIn("tick;source;scalars.i64\n1;p1;" + rounded),
                HasSubstr("scalars.i64: the spreadsheet has rounded"));
  }
  EXPECT_EQ(commandsIn("tick,source,scalars.i64\n1.2E+1,p1,1e+05"),
            commandsIn("tick,source,scalars.i64\n12,p1,100000"));
}

TEST(Csv, ReadsRowsThatEndInABareCarriageReturn) {
  EXPECT_EQ(commandsIn("tick,source,say\r1,p1,a\r2,p1,\"b\nc\"\r"),
            commandsIn("tick,source,say\n1,p1,a\n2,p1,\"b\nc\"\n"));
}

TEST(Csv, RefusesAFileThatIsNotUtf8) {
  EXPECT_THAT(faultIn("tick,source,say\n0,p1,caf\xe9\n"),
              HasSubstr("line 2: the file is not UTF-8"));
}

TEST(Csv, DropsPaddingButKeepsATextsOwnSpaces) {
  EXPECT_EQ(commandsIn("tick, source, say, serial\n1, p1, a b , \n2, p1, \" c\" , 4"),
            commandsIn("tick,source,say,serial\n1,p1,a b,\n2,p1, c,4"));
  EXPECT_THAT(commandsIn("tick,source,say\n2,p1, c").at(0), HasSubstr(R"(" c")"));
}

TEST(Csv, SkipsAColumnOfRemarksWithANoteButNotAMisspeltField) {
  std::vector<std::string> notes;
  const auto reader = openReplay(
      std::make_unique<MemoryInput>(asBytes("tick,source,Remarks,say\n0,p1,fine,hi"), "a.csv"),
      {.commandSchema = everythingSchema(),
       .note = [&](const std::string& note) { notes.push_back(note); }});
  EXPECT_EQ(everythingSchema().toJson(reader->next()->commands[0].payload),
            R"({"serial":0,"say":"hi"})");
  EXPECT_THAT(notes, ::testing::ElementsAre(HasSubstr("a.csv: skipped the column \"Remarks\"")));
  EXPECT_THAT(faultIn("tick,source,seriall\n"), HasSubstr("did you mean \"serial\""));
}

TEST(Csv, KeepsNullEmptyAndBlankTextsApart) {
  const std::vector<std::string> commands = {
      R"({"serial":0,"say":null})", R"({"serial":0,"say":"null"})", R"({"serial":0,"blob":null})",
      R"({"serial":0,"pair":{"first":""}})", R"({"serial":0,"pair":{"first":" "}})"};
  EXPECT_EQ(commandsIn(csvOf(replayOf(everythingSchema(), commands))), commands);
}

TEST(Csv, FaultsNameTheLineAndTheCause) {
  EXPECT_THAT(faultIn("Orders\ntick,source\n"), HasSubstr("first row"));
  EXPECT_THAT(faultIn("tick,source,move.z\n"), HasSubstr("line 1: there is no field \"move.z\""));
  EXPECT_THAT(faultIn("tick,source,move.x\n1,p1,2\n2,p1,99999\n"), HasSubstr("line 3: move.x"));
  EXPECT_THAT(faultIn("tick,source,kind\n1,p1,mvoe\n"), HasSubstr("did you mean \"move\""));
  EXPECT_THAT(faultIn("tick,source,say\n1,p1,a,b\n"), HasSubstr("quotation marks"));
  EXPECT_THAT(faultIn("tick,source,say\n1,p1,\"open\n"), HasSubstr("never closed"));
}

}  // namespace
}  // namespace replay::test
