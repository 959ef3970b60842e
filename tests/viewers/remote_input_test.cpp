#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "background.h"
#include "os/socket.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

class Peer {
 public:
  explicit Peer(const Background& recorder)
      : socket_(os::connectTo(os::Address::parse(recorder.awaitOutput("tcp://")))) {}

  void send(const std::string& text) {
    Bytes rest = asBytes(text);
    const auto isSent = [&] {
      return (rest = rest.subspan(socket_.send(rest).value_or(0))).empty();
    };
    eventually(isSent, [] { return "the recorder takes no more"; });
  }

  /// Empty once the recorder has hung up.
  std::string nextAnswer() {
    const auto hasLine = [&] {
      Buffer piece(4096);
      const std::optional<std::size_t> count = socket_.receive(piece);
      received_ += count ? asText(Bytes(piece).first(*count)) : "\n";
      return received_.find('\n') != std::string::npos;
    };
    if (received_.find('\n') == std::string::npos) eventually(hasLine, [] { return "no answer"; });
    std::string line = received_.substr(0, received_.find('\n'));
    received_.erase(0, line.size() + 1);
    return line;
  }

  std::string ask(const std::string& line) {
    send(line + "\n");
    return nextAnswer();
  }

 private:
  os::Socket socket_;
  std::string received_;
};

class RemoteInput : public testing::Test {
 protected:
  /// Ends the recording, which has to verify, and returns the peers' commands.
  std::vector<std::string> finish() {
    recorder_.signal(SIGINT);
    recorder_.wait();
    mustRun(folder_, "replay verify game.rply");
    return shell(folder_, "replay inspect game.rply --commands --json | grep -v '\"ai1\"'").lines();
  }

  const TempFolder folder_;
  Background recorder_{
      folder_,
      "replay record -o game.rply --ticks 100000 --listen 0 --peer ann=secret --peer bot2"};
};

TEST_F(RemoteInput, RecordsEachCommandAtTheTickThatItsAnswerNames) {
  Peer ann(recorder_);
  Peer bot(recorder_);
  EXPECT_EQ(jsonAt(ann.ask("\xef\xbb\xbf{\"token\":\"secret\"}\r"), "source"), "ann");
  const std::string token = recorder_.awaitOutput("the token of bot2 is ");
  EXPECT_EQ(jsonAt(bot.ask(R"({"token":")" + token + "\"}"), "source"), "bot2");

  const std::string chat = ann.ask(
      "\r\n"
      R"({"tick":99999,"command":{"chat":{"text":"hi"}}})");
  EXPECT_EQ(jsonAt(chat, "line"), "3");
  const std::string undo = bot.ask(R"({"source":"bot2","command":{"undo":null}})");
  EXPECT_EQ(jsonAt(undo, "rejected"), "there is nothing to undo");
  EXPECT_THAT(finish(),
              testing::ElementsAre(R"({"tick":)" + jsonAt(chat, "tick") +
                                       R"(,"source":"ann","command":{"chat":{"text":"hi"}}})",
                                   testing::StartsWith(R"({"tick":)" + jsonAt(undo, "tick") +
                                                       R"(,"source":"bot2")")));
}

TEST_F(RemoteInput, APeerActsOnlyAsItsOwnSource) {
  const std::string command = R"({"command":{"undo":null}})";
  for (const std::string& first :
       {command, std::string(R"({"token":"secretsecret"})"), std::string(R"({"token":""})")}) {
    Peer stranger(recorder_);
    EXPECT_THAT(jsonAt(stranger.ask(fmt::format("{}\n{}", first, command)), "error"),
                HasSubstr("token"));
    EXPECT_EQ(stranger.nextAnswer(), "");
  }
  Peer ann(recorder_);
  ann.ask(R"({"token":"secret"})");
  EXPECT_THAT(jsonAt(ann.ask(R"({"source":"bot2","command":{"undo":null}})"), "error"),
              HasSubstr("acts as \"ann\" only"));
  EXPECT_THAT(finish(), testing::IsEmpty());
}

TEST_F(RemoteInput, AMalformedLineGetsAnErrorAndHarmsNothing) {
  Peer silent(recorder_);
  silent.send(R"({"tok)");
  Peer ann(recorder_);
  ann.ask(R"({"token":"secret"})");
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"hello", "JSON"},
      {"[1]", "object"},
      {R"({"command":{"mvoe":{}}})", "move"},
      {R"({"command":{"move":{"x":99999}}})", "move.x"},
      {R"({"hash":"00"})", "hash"},
      {std::string(200'000, 'x'), "64 KiB"}};
  for (const auto& [line, cause] : faults) {
    EXPECT_THAT(jsonAt(ann.ask(line), "error"), HasSubstr(cause));
  }

  // More than one tick takes.
  std::string burst;
  for (int each = 0; each < 200; ++each) {
    burst += fmt::format(R"({{"command":{{"chat":{{"text":"{}"}}}}}}{})", each, '\n');
  }
  ann.send(burst);
  for (int each = 0; each < 200; ++each) ASSERT_THAT(ann.nextAnswer(), HasSubstr("\"tick\""));
  const std::vector<std::string> recorded = finish();
  ASSERT_EQ(recorded.size(), 200);
  EXPECT_EQ(jsonAt(recorded.back(), "command/chat/text"), "199");
}

TEST(Listen, RefusesPeersThatCannotBeToldApart) {
  const TempFolder folder;
  const auto refusal = [&](const std::string& options) {
    return shell(folder, "replay record -o game.rply --ticks 1 " + options).err;
  };
  EXPECT_THAT(refusal("--listen 0 --peer a=x --peer b=x"), HasSubstr("give each its own"));
  EXPECT_THAT(refusal("--listen 0 --peer a="), HasSubstr("empty"));
  EXPECT_THAT(refusal("--listen 0 --peer ai1"), HasSubstr("an AI plays as"));
  EXPECT_THAT(refusal("--peer a"), HasSubstr("add --listen"));
  EXPECT_THAT(folder.files(), testing::IsEmpty());
}

}  // namespace
}  // namespace replay::test
