#pragma once

#include "check/batch.h"
#include "check/packing.h"
#include "cli/options/input.h"

namespace replay::cli {

/// `work(path)` for each file in parallel, and `print(path, result)` for each in order. The work
/// must itself run the model in other processes.
template <typename Work, typename Print>
Exit forEachReplay(Context& context, const std::vector<InputFile>& files, std::size_t jobs,
                   Work work, Print print) {
  // A worker could not write a replay to standard output.
  if (files.size() == 1) {
    const std::string& path = files.front().path;
    return context.onInput(path, [&] { return print(path, work(path)); });
  }
  Exit status = Exit::Fine;
  runBatch(
      files.size(), {jobs},
      [&](std::size_t index, Pulse&) { return pack(work(files[index].path)); },
      [&](std::size_t index, Outcome& outcome) {
        const std::string& path = files[index].path;
        status =
            worse(status, outcome.error ? context.fail(path, naming(path, *outcome.error))
                                        : print(path, unpack<decltype(work(path))>(outcome.bytes)));
        context.console.flush();
        context.console.progress(index + 1, files.size(), "replays");
        return true;
      });
  return status;
}

}  // namespace replay::cli
