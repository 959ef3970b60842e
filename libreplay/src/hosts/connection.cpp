#include "hosts/connection.h"

#include <fmt/format.h>

#include <thread>

#include "core/error_from.h"
#include "core/failure_text.h"
#include "hosts/game_stacks.h"

namespace replay {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr milliseconds listenInterval = 5ms;
constexpr milliseconds silenceBeforeProbe = 500ms;
constexpr std::size_t mostLinesBeforeGreeting = 1'000'000;
constexpr std::string_view probe = "{\"op\":\"ping\"}\n";

}  // namespace

Connection::Connection(os::Launch launch, bool offersSocket, std::function<bool()> shouldStop)
    : shouldStop_(std::move(shouldStop)), isOurOwn_(!offersSocket) {
  if (offersSocket) {
    // Where there is no network, as in some sandboxes, the pipes still work.
    errorFrom([&] { listener_.emplace(); });
    // Without a listener they are empty, so that the game does not inherit another run's.
    launch.environment.emplace_back("REPLAY_PORT",
                                    listener_ ? std::to_string(listener_->port()) : "");
    launch.environment.emplace_back("REPLAY_TOKEN", listener_ ? listener_->token() : "");
  }
  child_.emplace(launch).onLog = [this](std::string_view text, bool isOutput) {
    logs_.at(isOutput ? 1 : 0).add(text);
    output_.addFromPipe(text, isOutput);
    if (monitor && monitor->onOutput) monitor->onOutput(text);
  };
}

Error Connection::withLog(ErrorCode code, Message cause, Failure failure) {
  if (!failure)
    failure = {
        .kind = Failure::Kind::Error, .details = {cause.text}, .stack = std::move(failure.stack)};
  child_->readErrors();
  failure.log = output_.lastLines(filter_.skipped());
  return Error({.code = code, .cause = std::move(cause), .failure = std::move(failure)});
}

Error Connection::crash(Failure failure) {
  Message cause = describe(failure);
  Symbols symbols;
  child_->readErrors();
  const bool hasEnded =
      failure.kind == Failure::Kind::GameExited || failure.kind == Failure::Kind::GameEnded;
  failure.stack = hasEnded ? stackOfCrash(output_, symbols) : gameFramesOf(failure.stack, symbols);
  return withLog(ErrorCode::Crashed, std::move(cause), std::move(failure));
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
  Failure failure;
  if (limit.isHangIfPassed && hello_.empty()) {
    Symbols symbols;
    const auto ask = [&] {
      child_->askForStack();
      return true;
    };
    failure.stack = stackOfHang(output_, symbols, ask, [&] { child_->readErrors(); });
  }
  return withLog(
      ErrorCode::Timeout,
      fmt::format("it gave no answer{} in {} s; {}; or ", hello_.empty() ? "" : " to hello",
                  std::chrono::duration<double>(limit.time).count(), advice) +
          limit.remedy,
      std::move(failure));
}

void Connection::switchToSocket() {
  std::optional<os::Socket> socket = listener_->poll();
  if (!socket) return;
  listener_.reset();
  child_->talkOver(std::move(*socket));
  usesSocket_ = true;
  filter_.settle();
  probe_ = Probe::None;
  empties_ = 0;
  send(hello_);
}

/// Nothing if no line came in time.
std::optional<std::string_view> Connection::nextLine(milliseconds longest) {
  using Outcome = os::ChildProcess::Outcome;
  std::string_view line;
  const Outcome outcome = child_->readLine(line, longest);
  if (outcome == Outcome::Line && usesSocket_) ++socketLines_;
  if (outcome == Outcome::Line) return line;
  if (outcome == Outcome::TooLong) {
    throw withLog(ErrorCode::Limit,
                  "its answer is past Replay's limit of 384 MiB for a line; if that is a state, "
                  "compress it or leave out what can be rebuilt, and otherwise end each answer "
                  "with a line feed");
  }
  if (outcome != Outcome::Ended) return std::nullopt;
  const os::ProcessEnd end = child_->howItEnded();
  // A game that sends its standard output to a file may still connect.
  if (listener_ && end.kind == os::ProcessEnd::Kind::StillRunning) return std::nullopt;
  if (isOurOwn_ && end.couldNotRun && !hello_.empty()) {
    throw withLog(ErrorCode::Io, fmt::format("this program, started again for the game, {}; {}",
                                             end.description, os::ownProgramAdvice));
  }
  const bool hasExited = end.kind == os::ProcessEnd::Kind::Exited;
  throw crash({hasExited ? Failure::Kind::GameExited : Failure::Kind::GameEnded,
               {end.description + (hello_.empty() ? "" : " with no answer to hello")}});
}

void Connection::send(std::string_view line) {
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

const Json* Connection::answerIn(std::string_view line, const Expected& expected) {
  using Fit = AnswerFilter::Fit;
  const bool isShared = !usesSocket_ && !isOurOwn_;
  const Json* object = filter_.objectIn(line);
  if (object != nullptr && object->size() == 0) {
    if (staleProbes_ > 0) {
      --staleProbes_;
      return nullptr;
    }
    if (!isShared && expected.mayBeEmpty && probe_ == Probe::None) return object;
    ++empties_;
    if (probe_ == Probe::Sent) probe_ = Probe::Answered;
    if (expected.mayBeEmpty || probe_ != Probe::None) return nullptr;
  }
  switch (object != nullptr ? filter_.judge(*object, expected, isShared) : Fit::None) {
    case Fit::Answer:
      return object;
    case Fit::NextAnswer:
      heldLine_ = line;
      return &filter_.takeCandidate(expected);
    case Fit::Candidate:
      empties_ = 0;
      return nullptr;
    case Fit::None:
      filter_.skip(line, expected);
  }
  return nullptr;
}

bool Connection::hasFinished(const Expected& expected) {
  // A game that has read the probe has finished the request only if it got the two apart.
  if (!child_->hasReadAll()) return false;
  if (probe_ == Probe::None) {
    child_->send(probe);
    probe_ = Probe::Sent;
  }
  if (probe_ == Probe::Sent || child_->hasLine()) return false;
  const bool mayYetBeEmpty = expected.mayBeEmpty && filter_.hasCandidate() &&
                             !filter_.isCandidateExact() && ownEmpties() <= 0;
  if (probe_ == Probe::SecondBegun || !mayYetBeEmpty) return true;
  // The `{}` that came may be the answer, with the probe's just behind it. A game that has read the
  // start of a second probe has answered the first, and cannot have answered the second.
  child_->send(probe.substr(0, 1));
  probe_ = Probe::SecondBegun;
  return false;
}

const Json& Connection::takeLikeliestAnswer(const Expected& expected) {
  const bool isEmpty = expected.mayBeEmpty && ownEmpties() > 0;
  if (probe_ == Probe::SecondBegun) {
    child_->send(probe.substr(1));
    ++staleProbes_;
  }
  probe_ = Probe::None;
  if (filter_.hasCandidate() && (filter_.isCandidateExact() || !isEmpty)) {
    return filter_.takeCandidate(expected);
  }
  if (isEmpty) return empty_.parse("{}");
  empties_ = 0;
  return takeBrokenAnswer();
}

void Connection::endRequest() {
  if (probe_ == Probe::SecondBegun) child_->send(probe.substr(1));
  if (std::exchange(probe_, Probe::None) != Probe::None) ++staleProbes_;
  empties_ = 0;
  filter_.settle();
}

void Connection::failIfErrorWasPrinted(const Json& answer) {
  for (ErrorWatch& log : logs_) {
    // The mark was printed before the answer was sent, so there is no need to wait for it.
    while (log.awaits(socketLines_) && child_->readErrors()) {
    }
    const std::optional<std::string> line = log.takeError(socketLines_);
    if (line && answer.find("error") == nullptr) {
      throw BrokenAnswer(crash({Failure::Kind::Reported, {*line}}));
    }
  }
}

const Json& Connection::takeBrokenAnswer() try {
  return filter_.takeSuspect();
} catch (const Error& error) {
  throw BrokenAnswer(withLog(ErrorCode::Crashed, error.what()));
}

const Json& Connection::receive(const Expected& expected, const TimeLimit& limit,
                                std::size_t following) {
  letAnswersGather(following);
  ++answered_;
  const Json& answer = awaitAnswer(expected, limit);
  endRequest();
  if (usesSocket_) failIfErrorWasPrinted(answer);
  return answer;
}

/// A game that is being debugged has no time limit.
Connection::Clock::duration Connection::countAgainstLimit(Clock::duration wait) const {
  if (!monitor || !monitor->whileWaiting) return wait;
  monitor->whileWaiting();
  return {};
}

const Json& Connection::awaitAnswer(const Expected& expected, const TimeLimit& limit) {
  // Time is added up in short waits, so that a suspended program does not count its pause.
  Clock::duration waited{};
  Clock::duration silence{};
  Clock::time_point last = Clock::now();
  for (std::size_t skipped = 0;;) {
    if (listener_) switchToSocket();
    const std::optional<std::string> held = std::exchange(heldLine_, std::nullopt);
    const auto patience = listener_ || probe_ == Probe::SecondBegun ? listenInterval : 50ms;
    const std::optional<std::string_view> line =
        held ? std::optional<std::string_view>(*held) : nextLine(patience);
    if (const Json* answer = line ? answerIn(*line, expected) : nullptr) return *answer;

    const Clock::time_point now = Clock::now();
    const auto gap = std::min<Clock::duration>(now - std::exchange(last, now), 1s);
    waited += countAgainstLimit(gap);
    silence = line ? Clock::duration() : silence + gap;
    const bool isLate = limit.time != 0ms && waited >= limit.time;
    const bool hasCandidate = filter_.hasCandidate() || (expected.mayBeEmpty && ownEmpties() > 0);
    const bool isStuck = !filter_.suspect().empty() && (silence >= silenceBeforeProbe || isLate);
    if ((hasCandidate || isStuck) && hasFinished(expected)) return takeLikeliestAnswer(expected);
    if (isLate) throw timeout(limit);
    if (waited > 2s && shouldStop_ && shouldStop_()) {
      throw withLog(ErrorCode::Timeout, "it was not answering when the run was interrupted");
    }
    if (line && !hello_.empty() && ++skipped == mostLinesBeforeGreeting) {
      throw withLog(ErrorCode::Crashed, "it has printed a million lines and no answer to hello");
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
