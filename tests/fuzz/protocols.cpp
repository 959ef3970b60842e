#include "fuzz/protocols.h"

#include <array>

#include "abi/guard.h"
#include "abi/protocol.h"
#include "abi/server.h"
#include "colony/colony.h"
#include "core/picture_json.h"
#include "fuzz/game_data.h"
#include "fuzz/targets.h"
#include "hosts/game_log.h"
#include "hosts/source_loops.h"
#include "os/memory_io.h"
#include "record/listen_feed.h"
#include "symbols/function_name.h"

namespace replay::fuzz {
namespace {

void requireJsonLines(std::string_view text) {
  JsonDocument document;
  for (const std::string_view line : split(text, "\n")) {
    require(line.empty() || document.tryParse(line) != nullptr, "each answer is a line of JSON");
  }
}

void requireStablePicture(const Picture& picture) {
  JsonWriter first;
  writePicture(first, picture);
  JsonDocument document;
  JsonWriter second;
  const auto failure =
      failureOf([&] { writePicture(second, readPicture(document.parse(first.text()))); });
  require(!failure && first.text() == second.text(), "a picture reads back as it was written");
}

/// Listens for as long as the process lasts, since ports are slow to come free.
struct RemoteGame {
  ModelInfo info = colony::factory().create()->info();
  ListenFeed feed{{.seats = {{"p1", "secret"}}}, info.commandSchema, {}, [](const Message&) {}};
};

}  // namespace

void answerRequests(Bytes lines) {
  JsonDocument document;
  for (const std::string_view line : split(asText(lines), "\n")) {
    const Json* request = document.tryParse(line);
    if (request == nullptr || !request->is(Json::Type::Object)) continue;
    if (const Json* config = request->find("config")) refuseLargeColony(config->raw());
    if (const Json* text = request->find("configText")) refuseLargeColony(text->asExactText());
  }
  Buffer answers;
  MemoryOutput output(answers);
  replay::answerRequests(colony::factory().create, std::make_unique<MemoryInput>(lines), output);
  requireJsonLines(asText(answers));
}

void readLog(Bytes text) {
  GameLog whole;
  GameLog inPieces;
  std::string printed = inPieces.add(asText(text.first(text.size() / 2)));
  printed += inPieces.add(asText(text.subspan(text.size() / 2)));
  constexpr std::size_t longestCompared = 16 << 10;
  const bool isSame = whole.add(asText(text)) == printed && whole.stacks == inPieces.stacks &&
                      whole.lastLines() == inPieces.lastLines() &&
                      whole.pythonDump() == inPieces.pythonDump();
  require(isSame || text.size() > longestCompared, "a log reads the same however it is cut");
  const std::vector<std::string_view> lines = split(asText(text), "\n");
  loopsAround(asText(text), {static_cast<int>(lines.size() / 2), static_cast<int>(lines.size())});
  for (const std::string_view line : lines) withoutTemplateArguments(line);
}

void readAnswers(Bytes lines) {
  const std::vector<std::string_view> answers = split(asText(lines), "\n");
  JsonDocument document;
  const protocol::Greeting greeting = protocol::readGreeting(document.parse(answers[0]));
  for (const std::string_view line : std::span(answers).subspan(1)) {
    if (line.empty()) continue;
    const Json& answer = document.parse(line);
    if (const Json* picture = answer.find("picture")) {
      requireStablePicture(readPicture(*picture));
      continue;
    }
    StepOutput output;
    protocol::readHash(answer);
    protocol::readOutput(answer, 3, greeting.saveSchema(), output);
    if (const Json* command = answer.find("command")) {
      const Schema& schema = greeting.info.commandSchema;
      requireJsonLines(schema.toJson(ValueParser(schema).parse(*command)));
    }
  }
}

void takeRemoteInput(Bytes lines) {
  static RemoteGame game;
  Buffer journal;
  Recorder recorder(std::make_unique<MemoryOutput>(journal), {.model = game.info});
  os::Socket peer = os::connectTo(game.feed.address());
  const auto playTick = [&] {
    NextTick next(recorder);
    game.feed.beforeTick(next);
    recorder.beginTick();
    game.feed.afterTick(recorder, {});
  };
  std::string answers;
  std::array<std::uint8_t, 4096> piece{};
  for (std::size_t received = 1; received > 0 || !lines.empty();) {
    lines = lines.subspan(peer.send(lines).value_or(lines.size()));
    playTick();
    received = peer.receive(piece).value_or(0);
    answers += asText(Bytes(piece).first(received));
  }
  while (!peer.hangUp()) playTick();
  playTick();
  requireJsonLines(answers.substr(0, answers.rfind('\n') + 1));
}

}  // namespace replay::fuzz
