#include "record/record.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "colony/colony.h"
#include "record/recipe.h"
#include "record/seats.h"
#include "replay/reader.h"
#include "replay/verify.h"
#include "sim/model_wrapper.h"
#include "support/errors.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Record : public testing::Test {
 protected:
  TempFolder folder;
  RecordRequest request{.output = folder / "game.rply"};
  ModelFinder models{{colony::factory()}, {}};
};

TEST_F(Record, EndsAsACompleteReplayWhenItIsToldToStop) {
  int asked = 0;
  request.goOn = [&] { return ++asked <= 50; };
  Reader written(record(request, models).written);
  EXPECT_EQ(written.tickCount(), 50);
  EXPECT_THAT(written.header().sources, ElementsAre("ai1"));
  EXPECT_TRUE(verify(written, *colony::factory().create()).isOk());
}

TEST_F(Record, NamesNoFlagInARefusal) {
  request.aiStyles = {"restless", "restless"};
  EXPECT_EQ(
      messageOf([&] { record(request, models); }),
      "no AI would play the style restless; raise the number of AIs, or leave that style out");
}

TEST_F(Record, TellsAPeerOfItsOwnRejectionBesideAScript) {
  std::string script;
  for (int tick = 0; tick < 1000; ++tick) {
    script +=
        fmt::format(R"({{"tick":{},"source":"p2","command":{{"chat":{{"text":"hi"}}}}}})", tick);
    script += '\n';
  }
  folder.write("script.jsonl", script);
  request.script = folder / "script.jsonl";
  request.listen = {os::Address(), {{"p1", "secret"}}};
  std::optional<os::Socket> peer;
  request.note = [&](const Message& note) {
    if (peer) return;
    peer = os::connectTo(os::Address::parse(note.text.substr(note.text.rfind('/') + 1)));
    peer->send(asBytes("{\"token\":\"secret\"}\n{\"command\":{\"undo\":null}}\n"));
  };
  std::string answers;
  request.goOn = [&] {
    Buffer piece(4096);
    if (peer) answers += asText(Bytes(piece).first(peer->receive(piece).value_or(0)));
    return std::ranges::count(answers, '\n') < 2;
  };
  record(request, models);
  EXPECT_THAT(answers, HasSubstr(R"("rejected":"there is nothing to undo")"));
}

TEST(AiPlayers, KeepTheirSeatsWhereAnEarlierSeatHasNoAi) {
  struct OneAi final : ModelWrapper {
    using ModelWrapper::ModelWrapper;
    std::unique_ptr<Ai> createAi(const AiOptions& options) override {
      return options.source == "p2" ? model_.createAi(options) : nullptr;
    }
  } model(colony::factory().create());
  model.start(1, "");
  AiPlayers players(model, {{"p1"}, {"p2", "restless"}});
  EXPECT_THAT(players.sources(), ElementsAre("p2"));
  std::set<std::size_t> seats;
  for (Tick tick; tick < Tick{200}; ++tick) {
    players.propose(tick, [&](std::size_t seat, Bytes /*payload*/) { seats.insert(seat); });
  }
  EXPECT_THAT(seats, ElementsAre(1));
}

TEST(Seats, AreGivenUpToThePersonWithTheSameNumber) {
  const auto model = colony::factory().create();
  EXPECT_THAT(aisOfNewGame(*model, 2, "p2"), ElementsAre("ai1", "ai3"));
  EXPECT_THAT(aisOfNewGame(*model, std::nullopt, "ann"), ElementsAre("ai2"));
  EXPECT_THAT(aisOfNewGame(*model, std::nullopt, std::nullopt), ElementsAre("ai1", "ai2"));
  const std::vector<std::string> sources = {"ai1", "ai", "aid2", "ai2", "p1"};
  EXPECT_THAT(aisAmong(sources, "p1").seats, ElementsAre("ai2"));
}

TEST(Recipe, WithAnAbsurdNumberOfAisIsRefused) {
  const auto parse = [](int count) {
    return Recipe::parse(asBytes(fmt::format(
        R"({{"ai":{},"hashBits":32,"hashInterval":1,"keyframeInterval":300,"commands":"00"}})",
        count)));
  };
  EXPECT_EQ(parse(3).lineup.count, 3U);
  EXPECT_THAT(messageOf([&] { parse(1001); }), HasSubstr("its recipe: ai: "));
}

}  // namespace
}  // namespace replay::test
