#include "hosts/connection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <thread>

#include "core/error_from.h"

namespace replay {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr milliseconds listenInterval = 5ms;
constexpr milliseconds silenceBeforeProbe = 500ms;
constexpr std::size_t mostLinesBeforeGreeting = 1'000'000;

std::string lastLines(std::string_view text) {
  constexpr std::size_t most = 6;
  std::deque<std::string> lines;
  while (!text.empty() && lines.size() < most) {
    const std::size_t start = text.rfind('\n') + 1;
    const std::string_view line = bareLine(text.substr(start));
    if (!line.empty()) lines.push_front(excerpt(line));
    text = text.substr(0, start == 0 ? 0 : start - 1);
  }
  return fmt::format("{}", fmt::join(lines, " | "));
}

}  // namespace

Connection::Connection(os::Launch launch, bool offersSocket, std::function<bool()> shouldStop)
    : shouldStop_(std::move(shouldStop)) {
  if (offersSocket) {
    // Where there is no network, as in some sandboxes, the pipes still work.
    errorFrom([&] { listener_.emplace(); });
    // Without a listener they are empty, so that the game does not inherit another run's.
    launch.environment = {{"REPLAY_PORT", listener_ ? std::to_string(listener_->port()) : ""},
                          {"REPLAY_TOKEN", listener_ ? listener_->token() : ""}};
  }
  child_.emplace(launch);
}

Error Connection::failure(ErrorCode code, const std::string& problem) {
  const std::string tail = lastLines(filter_.skipped() + child_->errorTail());
  if (tail.empty()) return {code, problem};
  const bool isOnlyErrors = !usesSocket_ && filter_.skipped().empty();
  return {code, fmt::format("{}; its {} ends: {}", problem,
                            isOnlyErrors ? "standard error" : "output", tail)};
}

Error Connection::timeout(const TimeLimit& limit) {
  std::string advice = "look for an endless loop or a line that is not flushed";
  if (!hello_.empty() && usesSocket_) advice = "it has connected, so " + advice;
  if (listener_) {
    advice = listener_->hadCallers()
                 ? R"(a connection must begin with the line {"token":"..."}, from REPLAY_TOKEN)"
                 : "check that its whole command is in quotes, and let it connect to REPLAY_PORT, "
                   "or answer on standard output and flush that";
  }
  return failure(
      ErrorCode::Timeout,
      fmt::format("it gave no answer{} in {} s; {}; or {}", hello_.empty() ? "" : " to hello",
                  std::chrono::duration<double>(limit.time).count(), advice, limit.remedy));
}

void Connection::switchToSocket() {
  std::optional<os::Socket> socket = listener_->poll();
  if (!socket) return;
  listener_.reset();
  child_->talkOver(std::move(*socket));
  usesSocket_ = true;
  filter_.forgetSuspect();
  probe_ = Probe::None;
  send(hello_);
}

/// Nothing if no line came in time.
std::optional<std::string_view> Connection::nextLine(milliseconds longest) {
  using Outcome = os::ChildProcess::Outcome;
  std::string_view line;
  const Outcome outcome = child_->readLine(line, longest);
  if (outcome == Outcome::Line) return line;
  if (outcome == Outcome::TooLong) {
    throw failure(ErrorCode::Limit,
                  "its answer is past Replay's limit of 384 MiB for a line; if that is a state, "
                  "compress it or leave out what can be rebuilt, and otherwise end each answer "
                  "with a line feed");
  }
  if (outcome != Outcome::Ended) return std::nullopt;
  const std::string ending = child_->howItEnded();
  // A game that sends its standard output to a file may still connect.
  if (listener_ && ending.starts_with("closed")) return std::nullopt;
  throw failure(ErrorCode::Crashed,
                fmt::format("it {}{}", ending, hello_.empty() ? "" : " with no answer to hello"));
}

void Connection::send(std::string_view line) {
  if (std::exchange(probe_, Probe::None) == Probe::Sent) ++staleProbes_;
  child_->send(line);
  sentAt_ = Clock::now();
  answered_ = 0;
}

// Waking this process for every answer would slow the game down. So it sleeps until about half of
// the batch's remaining answers should have come.
void Connection::letAnswersGather(std::size_t following) {
  if (answered_ == 0 || child_->hasUnreadOutput()) return;
  const std::chrono::nanoseconds spent = Clock::now() - sentAt_;
  const std::chrono::nanoseconds pause = std::min<std::chrono::nanoseconds>(
      spent * std::min(following / 2, 4 * answered_) / answered_, 20ms);
  if (pause > 100us) std::this_thread::sleep_for(pause);
}

bool Connection::answersProbe(const Json& object) {
  if (object.size() > 0 || (staleProbes_ == 0 && probe_ != Probe::Sent)) return false;
  staleProbes_ > 0 ? void(--staleProbes_) : void(probe_ = Probe::Answered);
  return true;
}

const Json* Connection::answerIn(std::string_view line, const Expected& expected) {
  const Json* object = filter_.objectIn(line);
  if (object != nullptr && answersProbe(*object)) return nullptr;
  if (object != nullptr && filter_.accepts(*object, expected)) return object;
  filter_.skip(line, expected);
  return nullptr;
}

const Json& Connection::takeBrokenAnswer() try {
  return filter_.takeSuspect();
} catch (const Error& error) {
  throw BrokenAnswer(failure(ErrorCode::Crashed, error.what()));
}

const Json& Connection::receive(const Expected& expected, const TimeLimit& limit,
                                std::size_t following) {
  letAnswersGather(following);
  ++answered_;
  // Time is added up in short waits, so that a suspended program does not count its pause.
  Clock::duration waited{};
  Clock::duration silence{};
  Clock::time_point last = Clock::now();
  for (std::size_t skipped = 0;;) {
    if (listener_) switchToSocket();
    const auto line = nextLine(listener_ ? listenInterval : 50ms);
    if (const Json* answer = line ? answerIn(*line, expected) : nullptr) return *answer;

    const Clock::time_point now = Clock::now();
    const auto gap = std::min<Clock::duration>(now - std::exchange(last, now), 1s);
    waited += gap;
    silence = line ? Clock::duration() : silence + gap;
    const bool isLate = limit.time != 0ms && waited >= limit.time;
    // Where `{}` is a fit answer, the first may have been that. The probe's then follows at once.
    if (!filter_.suspect().empty() && (silence >= silenceBeforeProbe || isLate)) {
      if (probe_ == Probe::Answered) return takeBrokenAnswer();
      if (std::exchange(probe_, Probe::Sent) == Probe::None) child_->send("{\"op\":\"ping\"}\n");
    }
    if (isLate) throw timeout(limit);
    if (waited > 2s && shouldStop_ && shouldStop_()) {
      throw failure(ErrorCode::Timeout, "it was not answering when the run was interrupted");
    }
    if (line && !hello_.empty() && ++skipped == mostLinesBeforeGreeting) {
      throw failure(ErrorCode::Crashed, "it has printed a million lines and no answer to hello");
    }
  }
}

const Json& Connection::greet(std::string_view hello, const TimeLimit& limit) {
  hello_ = hello;
  send(hello);
  const Json& answer = receive({"protocol"}, limit);
  hello_.clear();
  listener_.reset();
  return answer;
}

}  // namespace replay
