#pragma once

#include <chrono>
#include <cstdio>
#include <string_view>

#include "cli/print/remedies.h"
#include "core/json_number.h"
#include "core/members.h"

namespace replay::cli {

enum class Tone { Plain, Heading, Good, Warning, Bad };

/// All that the program prints. Text is escaped here, so a caller cannot forget to.
class Console {
 public:
  /// A line of the results.
  void line(std::string_view text, Tone tone = Tone::Plain);
  /// A line of JSON: a result that lists its members, or the object whose members a function lists.
  void json(const auto& result) {
    JsonWriter out;
    writeAsJson(out, result, flagsFor);
    verbatim(strictJson(out.endLine().text()));
  }
  /// The same, after the member `file`.
  void json(const std::string& file, const auto& result) {
    json([&](Members& members) { members.add("file", file).include(result); });
  }
  /// A line with exactly `path`, for a script to open. It is escaped only for a terminal, or if it
  /// holds a line break.
  void path(const std::string& path);
  /// The program's own text, of any number of lines, as it is.
  void verbatim(std::string_view text);

  /// Diagnostics, with their remedies worded as flags.
  void note(const Message& message);
  void error(const Message& message);
  /// A bar, on a terminal only, that lasts until something else is printed.
  void progress(std::uint64_t done, std::uint64_t total, std::string_view what);

  /// Moves the results to standard error, since a replay is going to standard output.
  void yieldStandardOutput() { results_ = stderr; }
  /// Throws Error (Io) if any result could not be written.
  void flush();

 private:
  void write(std::FILE* to, std::string_view text, Tone tone);
  void clearProgress();

  std::FILE* results_ = stdout;
  bool showsProgress_ = false;
  std::chrono::steady_clock::time_point lastProgress_ = std::chrono::steady_clock::now();
};

}  // namespace replay::cli
