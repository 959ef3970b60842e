#pragma once

#include <array>

#include "hosts/answer_filter.h"
#include "hosts/error_watch.h"
#include "hosts/game_log.h"
#include "hosts/process_monitor.h"
#include "hosts/token_listener.h"
#include "os/child_process.h"
#include "replay/error.h"

namespace replay {

/// How long an answer may take.
struct TimeLimit {
  std::chrono::milliseconds time{};      ///< Zero for no limit.
  Remedy remedy = Remedy::RaiseTimeout;  ///< How to raise it.
  bool isHangIfPassed = true;            ///< The game is then asked where it is.
};

/// The game's answer was no JSON object, or its engine printed an error on the way. The game is
/// alive, and can take the next request.
struct BrokenAnswer : Error {
  explicit BrokenAnswer(const Error& error) : Error(error) {}
};

/// The connection to a game in another process. It turns each way in which that can fail into an
/// Error that ends with the last lines that the game printed.
class Connection {
 public:
  /// With `offersSocket`, the game may connect to this process instead of using its pipes.
  Connection(os::Launch launch, bool offersSocket, std::function<bool()> shouldStop);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Sends the first request on whichever route the game takes, and receives its answer.
  const Json& greet(std::string_view hello, const TimeLimit& limit);
  void send(std::string_view line);
  /// The next answer, an object that lasts until the next call. What the game prints before it is
  /// skipped, and does not extend `limit`. `following` is how many more answers are on their way.
  /// Throws Error: Crashed or Timeout.
  const Json& receive(const Expected& expected, const TimeLimit& limit, std::size_t following = 0);
  /// Lets a game that is idle end by itself.
  void close() { child_->dismiss(); }

  /// The Error (Crashed) for `failure`, with its stack resolved and the game's last output.
  [[nodiscard]] Error crash(Failure failure);

  std::shared_ptr<ProcessMonitor> monitor;  ///< May be null.

 private:
  using Clock = os::ChildProcess::Clock;

  Error withLog(ErrorCode code, Message cause, Failure failure = {});
  std::optional<std::string_view> nextLine(std::chrono::milliseconds longest);
  void switchToSocket();
  void letAnswersGather(std::size_t following);
  [[nodiscard]] Clock::duration countAgainstLimit(Clock::duration wait) const;
  const Json& awaitAnswer(const Expected& expected, const TimeLimit& limit);
  /// Null if the line is something else, which is then skipped or kept as a candidate.
  const Json* answerIn(std::string_view line, const Expected& expected);
  /// How many `{}` since the last candidate did not answer a probe.
  [[nodiscard]] int ownEmpties() const { return empties_ - (probe_ >= Probe::Answered ? 1 : 0); }
  /// Whether the game is known to have said all that it will. If not, this probes further.
  bool hasFinished(const Expected& expected);
  const Json& takeLikeliestAnswer(const Expected& expected);
  void endRequest();
  void failIfErrorWasPrinted(const Json& answer);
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
  bool isOurOwn_;  // The game is a copy of this program, which keeps prints off its answers.
  std::optional<std::string> heldLine_;  // It has been read, and belongs to the next answer.
  int empties_ = 0;                      // How many `{}` have come since the last candidate.
  JsonDocument empty_;

  // A line may be a stray print, or else the answer or a broken one. To learn which, the game is
  // sent a probe: a request that it does not know. It reads and answers that once it is done.
  enum class Probe { None, Sent, Answered, SecondBegun };
  Probe probe_ = Probe::None;
  std::size_t staleProbes_ = 0;  // Of earlier requests, and not yet answered.

  std::array<ErrorWatch, 2> logs_;  // Standard error, and standard output.
  GameLog output_;
  std::size_t socketLines_ = 0;
};

}  // namespace replay
