#pragma once

#include <functional>

#include "support/shell.h"

namespace replay::test {

/// Waits until `isSo`. After a minute it throws, with what `context` then gives.
void eventually(const std::function<bool()>& isSo, const std::function<std::string()>& context);

/// A command, as for shell(), that runs beside the test and is killed with it.
class Background {
 public:
  /// `inherited` become its descriptors 3, 4 and so on.
  Background(const TempFolder& folder, const std::string& command,
             const std::vector<int>& inherited = {});
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  /// Both streams, so far.
  [[nodiscard]] std::string output() const { return own_.read("output"); }
  /// Waits for a line with `text` in it, and returns the rest of that line.
  std::string awaitOutput(const std::string& text) const;
  /// The tcp:// address that it announces.
  [[nodiscard]] std::string url() const { return "tcp://" + awaitOutput("tcp://"); }

  [[nodiscard]] std::int64_t peakKibibytes() const;
  void signal(int number) const;
  /// Its exit status, or 128 and the signal that ended it.
  int wait();

 private:
  TempFolder own_;
  int process_ = 0;
};

}  // namespace replay::test
