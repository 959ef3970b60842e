#pragma once

#include "hosts/answer_filter.h"
#include "hosts/token_listener.h"
#include "os/child_process.h"
#include "replay/error.h"

namespace replay {

/// How long an answer may take.
struct TimeLimit {
  std::chrono::milliseconds time{};  ///< Zero for no limit.
  const char* remedy = "";           ///< How to raise it.
};

/// An answer that is no JSON object, from a game that has since shown that it awaits a request.
struct BrokenAnswer : Error {
  explicit BrokenAnswer(const Error& error) : Error(error) {}
};

/// The connection to a game in another process. It turns each way in which that can fail into an
/// Error that ends with the last lines that the game printed.
class Connection {
 public:
  /// With `offersSocket`, the game may connect to this process instead of using its pipes.
  Connection(os::Launch launch, bool offersSocket, std::function<bool()> shouldStop);

  /// Sends the first request on whichever route the game takes, and receives its answer.
  const Json& greet(std::string_view hello, const TimeLimit& limit);
  void send(std::string_view line);
  /// The next answer, an object that lasts until the next call. What the game prints before it is
  /// skipped, and does not extend `limit`. `following` is how many more answers are on their way.
  /// Throws Error: Crashed or Timeout.
  const Json& receive(const Expected& expected, const TimeLimit& limit, std::size_t following = 0);
  /// Lets a game that is idle end by itself.
  void close() { child_->dismiss(); }

  /// `problem`, and the end of what the game printed.
  [[nodiscard]] Error failure(ErrorCode code, const std::string& problem);

 private:
  using Clock = os::ChildProcess::Clock;

  std::optional<std::string_view> nextLine(std::chrono::milliseconds longest);
  void switchToSocket();
  void letAnswersGather(std::size_t following);
  bool answersProbe(const Json& object);
  /// Null if the line is something else, which is then skipped.
  const Json* answerIn(std::string_view line, const Expected& expected);
  const Json& takeBrokenAnswer();
  Error timeout(const TimeLimit& limit);

  std::optional<TokenListener> listener_;  // Until the game has chosen its route.
  std::optional<os::ChildProcess> child_;
  std::function<bool()> shouldStop_;
  std::string hello_;  // Until it is answered.
  bool usesSocket_ = false;
  AnswerFilter filter_;
  Clock::time_point sentAt_;
  std::size_t answered_ = 0;

  // A line that is no fit answer may be a stray print, or the answer, broken. To learn which, the
  // game is sent a probe: a request that it does not know. It answers that once it is done.
  enum class Probe { None, Sent, Answered };
  Probe probe_ = Probe::None;
  std::size_t staleProbes_ = 0;  // Of earlier requests, and not yet answered.
};

}  // namespace replay
