#include "hosts/connection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <thread>

#include "core/error_from.h"
#include "core/remedies.h"

namespace replay {
namespace {

constexpr std::string_view blanks = " \t\r";

std::string_view trimmed(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

std::string excerpt(std::string_view line) {
  constexpr std::size_t longest = 200;
  return std::string(line.substr(0, longest)) + (line.size() > longest ? "..." : "");
}

std::string lastLines(std::string_view text) {
  constexpr std::size_t most = 6;
  std::deque<std::string> lines;
  while (!text.empty() && lines.size() < most) {
    const std::size_t start = text.rfind('\n') + 1;
    const std::string_view line = trimmed(text.substr(start));
    if (!line.empty()) lines.push_front(excerpt(line));
    text = text.substr(0, start == 0 ? 0 : start - 1);
  }
  return fmt::format("{}", fmt::join(lines, " | "));
}

}  // namespace

Error Connection::failure(ErrorCode code, const std::string& problem) {
  const std::string tail = lastLines(child_.errorTail());
  return {code, tail.empty() ? problem : problem + "; its standard error ends: " + tail};
}

std::string_view Connection::nextLine(std::chrono::milliseconds timeout) {
  using Outcome = os::ChildProcess::Outcome;
  std::string_view line;
  const Outcome outcome = child_.readLine(line, timeout, shouldStop_);
  if (outcome == Outcome::Line) return line;
  if (outcome == Outcome::Ended) throw failure(ErrorCode::Crashed, "it " + child_.howItEnded());
  if (outcome == Outcome::Stopped) {
    throw failure(ErrorCode::Timeout, "it was not answering when the run was interrupted");
  }
  if (outcome == Outcome::TooLong) {
    throw failure(ErrorCode::Limit,
                  "its answer is past Replay's limit of 384 MiB for a line; if that is a state, "
                  "compress it or leave out what can be rebuilt, and otherwise end each answer "
                  "with a line feed");
  }
  throw failure(ErrorCode::Timeout,
                fmt::format("it gave no answer in {} s; look for an endless loop or, in a child "
                            "process, a line that is not flushed; or {}",
                            std::chrono::duration<double>(timeout).count(), remedy::raiseTimeout));
}

const Json& Connection::parse(std::string_view line) {
  const Json* answer = document_.tryParse(line);
  if (answer != nullptr && answer->is(Json::Type::Object)) return *answer;
  if (line.starts_with("{\"")) {
    const std::optional<Error> fault = errorFrom([&] { document_.parse(line); });
    if (fault) throw failure(ErrorCode::Crashed, std::string("its answer is ") + fault->what());
  }
  throw failure(ErrorCode::Crashed,
                fmt::format("it printed `{}` where a JSON object was due; keep standard output for "
                            "answers, and print all else to standard error",
                            excerpt(trimmed(line))));
}

void Connection::send(std::string_view line) {
  child_.send(line);
  sentAt_ = os::ChildProcess::Clock::now();
  answered_ = 0;
}

// Waking this process for every answer would slow the game down. So it sleeps until about half of
// the batch's remaining answers should have come.
void Connection::letAnswersGather(std::size_t following) {
  using namespace std::chrono_literals;
  if (answered_ == 0 || child_.hasUnreadOutput()) return;
  const std::chrono::nanoseconds spent = os::ChildProcess::Clock::now() - sentAt_;
  const std::chrono::nanoseconds pause = std::min<std::chrono::nanoseconds>(
      spent * std::min(following / 2, 4 * answered_) / answered_, 20ms);
  if (pause > 100us) std::this_thread::sleep_for(pause);
}

const Json& Connection::receive(std::size_t following) {
  letAnswersGather(following);
  ++answered_;
  std::string_view line = nextLine(timeout_);
  // A line end too many is harmless, but a flood of them must not pass for progress.
  for (int skipped = 0; trimmed(line).empty() && skipped < 100; ++skipped)
    line = nextLine(timeout_);
  return parse(line);
}

const Json& Connection::receiveGreeting() {
  // A limit that suits a tick may be too short for an interpreter to start.
  constexpr std::chrono::milliseconds leastForStart = std::chrono::seconds(5);
  const auto timeout = timeout_.count() == 0 ? timeout_ : std::max(timeout_, leastForStart);
  std::string banner;
  try {
    for (int skipped = 0; skipped < 1000; ++skipped) {
      const std::string_view line = nextLine(timeout);
      if (line.find("\"protocol\"") != std::string_view::npos) return parse(line);
      if (!trimmed(line).empty()) banner = excerpt(trimmed(line));
    }
    throw failure(ErrorCode::Crashed, "it keeps printing");
  } catch (const Error& error) {
    if (banner.empty()) throw;
    throw error.at(fmt::format("`{}` is no answer to hello, having no \"protocol\"", banner));
  }
}

}  // namespace replay
