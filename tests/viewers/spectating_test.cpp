#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <list>
#include <random>
#include <thread>

#include "background.h"
#include "live_game.h"
#include "os/memory_io.h"
#include "os/socket.h"
#include "replay/playback.h"
#include "spectate/followed_replay.h"
#include "spectate/relay.h"
#include "support/errors.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// Re-simulates what a server sends, in a thread of its own.
struct Watcher {
  explicit Watcher(const std::string& url)
      : thread([this, url](const std::stop_token& stop) {
          try {
            watch(url, stop);
          } catch (const Error& error) {
            fault = error.what();
          }
          hasEnded = true;
        }) {}

  void watch(const std::string& url, const std::stop_token& stop) {
    Reader stream(spectate::connectToServer(url, [&] { return !stop.stop_requested(); }));
    const auto model = colony::factory().create();
    Playback playback(stream, *model);
    firstTick = stream.header().firstTick.value;
    do {
      nextTick = playback.tick().value + 1;
    } while (playback.step() != nullptr);
    agreement = playback.agreement();
    hash = model->hash();
    if (!stream.ending().complete) fault = "cut off";
  }

  std::atomic<std::int64_t> nextTick = -1;
  std::atomic<bool> hasEnded = false;
  std::int64_t firstTick = 0;
  Agreement agreement;
  std::uint64_t hash = 0;
  std::string fault;
  std::jthread thread;
};

void awaitAll(const std::list<Watcher>& watchers, std::int64_t nextTick) {
  const auto isThere = [&](const Watcher& each) {
    return each.hasEnded || each.nextTick >= nextTick;
  };
  eventually([&] { return std::ranges::all_of(watchers, isThere); },
             [&] { return "a spectator does not reach tick " + std::to_string(nextTick); });
}

Buffer noise(std::size_t size) {
  std::mt19937 random(1);
  Buffer bytes(size);
  for (std::uint8_t& byte : bytes) byte = random();
  return bytes;
}

os::Socket connect(const Background& server) {
  const std::string place = server.awaitOutput("tcp://");
  const std::size_t slash = place.find('/');
  os::Socket socket = os::connectTo(os::Address::parse(place.substr(0, slash)));
  socket.send(asBytes(R"({"token":")" + place.substr(slash + 1) + "\"}\n"));
  return socket;
}

TEST(Serve, AHundredSpectatorsEndOnTheRecordersHashThoughOneNeverReads) {
  const TempFolder folder;
  LiveGame game(folder / "game.rply");
  const Background server(folder, "replay serve game.rply --port 0");
  const os::Socket neverReads = connect(server);
  std::optional<os::Socket> vanishes = connect(server);
  std::list<Watcher> watchers;
  while (watchers.size() < 4) watchers.emplace_back(server.url());
  awaitAll(watchers, 0);
  const std::int64_t memoryBefore = server.peakKibibytes();

  // Far more than the system buffers for the one who never reads.
  const Buffer ballast = noise(1 << 20);
  for (int mebibytes = 0; mebibytes < 48; ++mebibytes) {
    game.play(1);
    game.recorder.attach({"ballast", ballast});
  }
  vanishes.reset();
  for (int wave = 1; wave <= 5; ++wave) {
    game.say("late" + std::to_string(wave), "hello");
    game.play(50);
    awaitAll(watchers, game.recorder.nextTick().value - 1);
    for (int joined = 0; joined < 19; ++joined) watchers.emplace_back(server.url());
    awaitAll(watchers, 0);
  }
  game.say("late1", "goodbye");
  game.play(12);
  game.finish();
  awaitAll(watchers, INT64_MAX);

  ASSERT_EQ(watchers.size(), 99);
  int index = 0;
  for (const Watcher& watcher : watchers) {
    SCOPED_TRACE(index);
    EXPECT_EQ(watcher.fault, "");
    EXPECT_EQ(watcher.firstTick, (index++ + 15) / 19 * 50);
    EXPECT_EQ(watcher.agreement.hashesChecked, 310 - watcher.firstTick);
    EXPECT_FALSE(watcher.agreement.firstDivergentTick);
    EXPECT_EQ(watcher.hash, game.model->hash());
  }
  EXPECT_LT(server.peakKibibytes() - memoryBefore, 24 << 10);
}

TEST(Serve, AFinishedReplayIsAnInputLikeItsFileWhateverAClientSends) {
  const TempFolder folder;
  mustRun(folder,
          "replay record -o game.rply --ticks 700 && replay convert game.rply -o game.jsonl");
  for (const std::string file : {"game.rply", "game.jsonl"}) {
    Background server(folder, "replay serve --port 0 " + file);
    const std::string url = server.url();
    EXPECT_THAT(url, testing::StartsWith("tcp://127.0.0.1:"));
    EXPECT_THAT(mustRun(folder, "replay verify " + url), HasSubstr("ok, 700 ticks"));
    EXPECT_EQ(mustRun(folder, "replay inspect --commands " + url),
              mustRun(folder, "replay inspect --commands game.rply"));
    mustRun(folder, "replay convert --force -o copy.rply " + url + " && cmp game.rply copy.rply");
    mustRun(folder, "url=" + url + R"(; place=${url%/*}; exec 3<>/dev/tcp/127.0.0.1/${place##*:}
      echo "{\"token\":\"${url##*/}\"}" >&3; echo 'GET /game.jsonl' >&3; cmp game.rply - <&3)");
    server.signal(SIGINT);
    EXPECT_EQ(server.wait(), 0);

    const Ran refused = shell(folder, "replay inspect " + url);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(url.substr(0, url.rfind('/')) + ": cannot connect"));
  }
}

TEST(Serve, SendsNothingToACallerWithoutItsToken) {
  const TempFolder folder;
  mustRun(folder, "replay record -o game.rply --ticks 50");
  const Background server(folder, "replay serve game.rply --port 0");
  const std::string url = server.url();
  const std::string place = url.substr(0, url.rfind('/'));
  EXPECT_EQ(url.size() - place.size(), 33);
  std::vector<os::Socket> silent;
  while (silent.size() < 100) silent.push_back(os::connectTo(os::Address::parse(place.substr(6))));
  for (const std::string& wrong :
       {place, place + "/guess", url.substr(0, url.size() - 1), url + "0"}) {
    const Ran refused = shell(folder, "replay inspect " + wrong);
    EXPECT_EQ(refused.status, 2) << wrong;
    EXPECT_THAT(refused.err, HasSubstr("give the whole address"));
  }
  // By now the server has seen all the silent callers, who keep nobody out.
  EXPECT_THAT(mustRun(folder, "replay verify " + url), HasSubstr("ok, 50 ticks"));
  std::uint8_t byte = 0;
  for (os::Socket& each : silent) EXPECT_EQ(each.receive({&byte, 1}).value_or(0), 0);

  const Background chosen(folder, "replay serve game.rply --port 0 --token open-sesame");
  EXPECT_THAT(chosen.url(), testing::EndsWith("/open-sesame"));
  EXPECT_EQ(mustRun(folder, "replay report -o - " + chosen.url()).find("sesame"),
            std::string::npos);
  EXPECT_EQ(shell(folder, "replay serve game.rply --token ''").status, 2);
}

TEST(Serve, SaysWhatIsWrongWithAFileOrAPort) {
  const TempFolder folder;
  mustRun(folder, "replay record -o game.rply --ticks 100");
  std::string damaged = folder.read("game.rply");
  damaged[damaged.size() / 2] ^= 1;
  folder.write("damaged.rply", damaged);
  EXPECT_THAT(shell(folder, "replay serve damaged.rply --port 0").err,
              HasSubstr("damaged at byte"));
  EXPECT_THAT(shell(folder, "replay serve game.rply --delay soon").err, HasSubstr("give seconds"));
  EXPECT_THAT(shell(folder, "replay inspect tcp://127.0.0.1").err, HasSubstr("write HOST:PORT"));

  const Background server(folder, "replay serve game.rply --port 0");
  const int port = std::stoi(server.awaitOutput("0.1:"));
  const Ran second = shell(folder, "replay serve game.rply --port " + std::to_string(port));
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("choose another port"));
}

void drain(spectate::Relay& relay, spectate::Broadcast& broadcast, Buffer& into) {
  for (Bytes piece; !(piece = relay.pending(broadcast)).empty();) {
    const Bytes taken = piece.first(std::min<std::size_t>(piece.size(), 1000));
    into.insert(into.end(), taken.begin(), taken.end());
    relay.consume(taken.size());
  }
}

TEST(Broadcast, HoldsEveryTickBackForTheDelay) {
  const TempFolder folder;
  const std::string path = folder / "game.rply";
  LiveGame game(path);
  spectate::Broadcast broadcast(os::openInput(path), os::WriterWatch(path), 10s);
  spectate::Relay relay;
  Buffer received;
  const auto ticksAt = [&](std::chrono::seconds time) {
    broadcast.update(spectate::Clock::time_point(time));
    drain(relay, broadcast, received);
    return received.empty() ? 0 : WholeReplay::fromRply(received).ticks.size();
  };
  game.play(10);
  EXPECT_EQ(ticksAt(0s), 0);
  game.play(20);
  game.finish();
  EXPECT_EQ(ticksAt(5s), 0);
  EXPECT_EQ(ticksAt(10s), 10);
  EXPECT_EQ(ticksAt(14s), 10);
  EXPECT_FALSE(relay.isDone(broadcast));
  EXPECT_EQ(ticksAt(15s), 30);
  EXPECT_TRUE(relay.isDone(broadcast));
}

TEST(Broadcast, ALateEntranceKnowsTheTimeOfTicksThatVaryInLength) {
  const TempFolder folder;
  const std::string path = folder / "game.rply";
  Recorder recorder(os::createInPlace(path, false), {});
  recorder.beginTick(700);
  recorder.beginTick(50);
  recorder.setKeyframe({toBuffer(asBytes("saved"))});
  recorder.beginTick(9);
  spectate::Broadcast broadcast(os::openInput(path), os::WriterWatch(path), 0s);
  broadcast.update({});
  const Reader late(std::make_unique<MemoryInput>(broadcast.joinPoint()->opening));
  EXPECT_EQ(late.header().firstTick, Tick{2});
  EXPECT_EQ(late.header().startMicroseconds, 750);
}

TEST(Broadcast, ALateEntranceIsTheReplaysTailWhereverAPieceEnds) {
  const TempFolder folder;
  // Around these sizes the frames after the attachment straddle the end of a piece.
  const Buffer ballast = noise(1 << 15);
  for (std::size_t size = ballast.size() - 2400; size < ballast.size(); size += 13) {
    SCOPED_TRACE(size);
    const std::string path = folder / std::to_string(size);
    Recorder recorder(os::createInPlace(path, false), {});
    recorder.source("early");
    recorder.beginTick();
    recorder.setKeyframe({toBuffer(asBytes("saved"))});
    recorder.beginTick();
    spectate::Broadcast broadcast(os::openInput(path), os::WriterWatch(path), 0s);
    broadcast.update({});
    spectate::Relay relay;
    Buffer received = toBuffer(relay.pending(broadcast));
    relay.consume(received.size());

    recorder.attach({"ballast", toBuffer(Bytes(ballast).first(size))});
    recorder.add(recorder.source("late"), asBytes("command"));
    recorder.beginTick();
    recorder.finish();
    broadcast.update({});
    drain(relay, broadcast, received);

    Reader file(path);
    WholeReplay tail = WholeReplay::read(file);
    tail.ticks.erase(tail.ticks.begin());
    tail.header.firstTick = {1};
    tail.header.sources = {"early"};
    tail.header.startState = toBuffer(asBytes("saved"));
    ASSERT_TRUE(WholeReplay::fromRply(received) == tail);
  }
}

TEST(Follow, PrintsCommandsAsTheyComeAndFinishesWithTheRecording) {
  const TempFolder folder;
  LiveGame game(folder / "game.rply");
  const Background server(folder, "replay serve game.rply --port 0");
  Background follower(folder, "replay inspect --commands --follow game.rply");
  Background spectator(folder, "replay inspect --commands --json " + server.url());
  Background verifier(folder, "replay verify --follow game.rply");
  for (const std::string word : {"first", "second"}) {
    game.say("p1", word);
    game.play(2);
    follower.awaitOutput(word);
    spectator.awaitOutput(word);
  }
  game.finish();
  EXPECT_EQ(follower.wait(), 0);
  EXPECT_EQ(spectator.wait(), 0);
  EXPECT_EQ(verifier.wait(), 0);
  EXPECT_THAT(verifier.output(), HasSubstr("ok, 4 ticks, 4 hashes"));
}

TEST(Follow, EndsAsIncompleteWhenTheRecorderDies) {
  const TempFolder folder;
  std::optional<LiveGame> game(folder / "game.rply");
  game->say("p1", "last words");
  game->play(3);
  const Background server(folder, "replay serve game.rply --port 0");
  Background follower(folder, "replay inspect --commands --follow game.rply");
  Background spectator(folder, "replay inspect --commands " + server.url());
  for (Background* each : {&follower, &spectator}) each->awaitOutput("last words");
  game.reset();
  for (Background* each : {&follower, &spectator}) {
    EXPECT_EQ(each->wait(), 3);
    EXPECT_THAT(each->output(), HasSubstr("it is incomplete"));
  }
}

TEST(Follow, CtrlCKeepsWhatHasCome) {
  const TempFolder folder;
  LiveGame game(folder / "game.rply");
  game.play(60);
  folder.write("copy.rply", "");
  Background converter(folder, "replay convert --follow game.rply -o - >copy.rply");
  eventually([&] { return !folder.read("copy.rply").empty(); }, [&] { return converter.output(); });
  converter.signal(SIGINT);
  EXPECT_EQ(converter.wait(), 3);
  EXPECT_GE(std::stoi(jsonAt(shell(folder, "replay verify copy.rply --json").out, "hashesChecked")),
            50);
}

TEST(Follow, RefusesAFormatWithNoEndAndAFileThatIsOverwritten) {
  const TempFolder folder;
  mustRun(folder, "replay record -o game.rply --ticks 5 && replay convert game.rply -o game.jsonl");
  EXPECT_THAT(shell(folder, "replay inspect --follow game.jsonl").err,
              HasSubstr("leave out --follow"));

  LiveGame game(folder / "live.rply");
  spectate::FollowedReplay follower(folder / "live.rply", [] { return true; });
  mustRun(folder, ": > live.rply");
  EXPECT_THAT(messageOf([&] { static_cast<void>(follower.next()); }), HasSubstr("overwritten"));
}

}  // namespace
}  // namespace replay::test
