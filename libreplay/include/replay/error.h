#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "replay/failure.h"
#include "replay/message.h"
#include "replay/tick.h"

namespace replay {

enum class ErrorCode {
  Io,            ///< The operating system failed to read, write or start something.
  Corrupt,       ///< A file is damaged.
  Incomplete,    ///< A file is cut off before the end of its header, so nothing can be read.
  BadInput,      ///< Some text, a payload or an argument is invalid.
  Unsupported,   ///< An unknown format, a newer version, or a feature a model or format lacks.
  Incompatible,  ///< The model is not the one that the replay was recorded for.
  OutOfRange,    ///< A tick lies outside the replay.
  Limit,         ///< The input exceeds one of the limits in the format's specification.
  Diverged,      ///< A state was needed, but the model does not reproduce the recorded hashes.
  Crashed,       ///< A model's process died or broke its protocol.
  Timeout,       ///< A model's process did not answer in time.
};

/// All that an Error says, as plain data.
struct Problem {
  ErrorCode code = ErrorCode::Io;
  std::string file;   ///< The file that it is about. Empty if there is none.
  std::string place;  ///< Where it arose, outermost first, such as "line 3: tick 7". May be empty.
  Message cause;      ///< What is wrong, and then the remedy.
  Failure failure;    ///< Set if a game's process went wrong.

  /// One line: the file, the place, the cause and the remedy.
  [[nodiscard]] Message message() const;
};

/// The library's only exception type. what() is the text of its message().
class Error : public std::runtime_error {
 public:
  explicit Error(Problem problem);
  Error(ErrorCode code, const Message& message);
  Error(ErrorCode code, const std::string& file, const Message& cause);
  // There is no move, which would leave an error with no problem.
  Error(const Error&) = default;
  Error& operator=(const Error&) = default;
  ~Error() override = default;

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] ErrorCode code() const { return problem_->code; }
  [[nodiscard]] const std::string& file() const { return problem_->file; }
  [[nodiscard]] Message message() const { return problem_->message(); }

  // Each of these gives the same error with one thing changed.

  /// Puts `place`, such as a line, before the message. A file that it named joins the place.
  [[nodiscard]] Error at(const std::string& place) const;
  [[nodiscard]] Error at(Tick tick) const;
  /// Makes it an error about `file`, unless it is that already.
  [[nodiscard]] Error in(const std::string& file) const;
  [[nodiscard]] Error withCode(ErrorCode code) const;
  [[nodiscard]] Error followedBy(const Message& more) const;

 private:
  std::shared_ptr<const Problem> problem_;  // Shared, since copying an exception must not throw.
};

}  // namespace replay
