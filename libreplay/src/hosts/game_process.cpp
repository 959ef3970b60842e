#include "hosts/game_process.h"

namespace replay {

using Clock = std::chrono::steady_clock;

GameProcess::GameProcess(const os::Launch& launch, const TimeLimit& startLimit,
                         std::function<bool()> shouldStop)
    : connection(launch, launch.shellCommand.has_value(), std::move(shouldStop)),
      renewalLimit(startLimit) {
  const Clock::time_point begun = Clock::now();
  JsonWriter hello;
  hello.beginObject().member("op", "hello").member("protocol", protocol::version).endObject();
  const Json& answer = connection.greet(hello.endLine().text(), startLimit);
  if (answer.find("error") != nullptr) throw Error(ErrorCode::Io, protocol::readError(answer));
  try {
    greeting = protocol::readGreeting(answer);
    if (const Json* member = answer.find("engine")) engine = member->raw();
    if (const Json* member = answer.find("renews")) canRenew = member->asBool();
  } catch (const Error& error) {
    throw error.at("its answer to hello");
  }
  timeToStart = Clock::now() - begun;
}

GameProcess::~GameProcess() {
  if (!hasFailed && promised.empty()) connection.close();
}

bool GameProcess::catchUp() try {
  const Clock::time_point deadline = Clock::now() + timeToStart;
  for (; !promised.empty(); promised.pop_front()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return false;
    const Json& answer = connection.receive({"hash", false, promised.front()},
                                            {.time = left, .isHangIfPassed = false});
    if (answer.find("error") != nullptr ||
        answer.get("tick").asInteger<std::int64_t>() != promised.front().value) {
      return false;
    }
  }
  return true;
} catch (const Error&) {
  return false;
}

bool GameProcess::renew() try {
  isRetired = hasPlayed = hasSwitchedSchema = false;
  connection.send("{\"op\":\"renew\"}\n");
  return connection.receive({"renewed"}, renewalLimit).find("renewed") != nullptr;
} catch (const Error&) {
  return false;
}

void ProcessKeeper::retire() {
  if (idle && idle->canRenew) {
    idle->isRetired = true;
  } else {
    idle.reset();
  }
}

std::unique_ptr<GameProcess> ProcessKeeper::take() {
  if (idle && !idle->catchUp()) idle.reset();
  if (idle && idle->isRetired && !idle->renew()) idle.reset();
  return std::move(idle);
}

}  // namespace replay
