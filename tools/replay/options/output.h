#pragma once

#include "cli/arguments.h"
#include "cli/context.h"
#include "convert/formats.h"
#include "os/file.h"

namespace replay::cli {

/// Where and how to write a replay.
struct OutputOptions {
  std::string path;
  WriteOptions write;

  /// All of the options. Returns -o, which is required.
  Option& declare(Arguments& arguments);
  /// For a subcommand that writes .rply only.
  Option& declareWithoutFormat(Arguments& arguments);

  /// The format that was named, or else that of the path. Null if neither tells.
  [[nodiscard]] const Format* format() const {
    return write.format.empty() ? formatOfPath(path) : &formatNamed(write.format);
  }
  /// Before any work: refuses an output that is an input, or that exists without --force.
  /// Keeps new files as private as the inputs are.
  /// Moves the results out of the way of a replay on standard output.
  void prepare(Context& context, const std::string& listedInput = "") const;
  /// `write`, with what an export to a game's own format leaves out going to `console`.
  [[nodiscard]] WriteOptions notingTo(Console& console) const;
  /// `notes` is told what an export to a game's own format leaves out.
  [[nodiscard]] std::unique_ptr<RecordWriter> create(const Header& header,
                                                     std::optional<std::int64_t> ticks,
                                                     Console* notes = nullptr) const;
};

}  // namespace replay::cli
