#include "fuzz/traces.h"

#include "blame/ranking.h"
#include "fuzz/targets.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::fuzz {
namespace {

/// Every frame is put in the file at `path`, so that no input chooses a file to be read.
BuildTraces tracesIn(std::string_view json, const std::string& path) {
  Trace trace;
  readFromJson(JsonDocument().parse(json), trace);
  for (Trace::Frame& frame : trace.frames) {
    frame.place.file = path;
    if (!frame.place.module.empty()) frame.place.module = path;
  }
  Symbols symbols;
  return {.failing = GameTrace(std::move(trace), symbols)};
}

}  // namespace

void compareTraces(Bytes input) {
  const std::vector<std::string_view> parts = split(asText(input), "\n===\n");
  if (parts.size() != 4) return;
  static const std::array folders = {os::TemporaryFolder(os::temporaryFolder()),
                                     os::TemporaryFolder(os::temporaryFolder())};
  std::array<BuildTraces, 2> traces;
  for (const Side side : {Before, Now}) {
    const std::string path = os::joinPath(folders.at(side).path(), "game.c");
    os::writeFile(path, parts[side]);
    traces.at(side) = tracesIn(parts[2 + side], path);
  }
  const SourceMatch sources(traces[Before], traces[Now]);
  const AgreeingTick agreeing({traces[Before].agreeing, traces[Now].agreeing, sources});
  const TraceDiff diff(traces[Before].failing, traces[Now].failing, sources);
  for (const Lead& lead : rankLeads(diff, sources, agreeing))
    require(!lead.stack.empty() && !lead.why.empty(), "a lead has a place and a reason");
  for (const Lead& lead : writersIn(traces[Now].failing))
    require(!lead.values.empty(), "a writer has a value");
  require(TraceDiff(traces[Now].failing, traces[Now].failing, SourceMatch(traces[Now], traces[Now]))
              .differences.empty(),
          "a trace does not differ from itself");
}

}  // namespace replay::fuzz
