#include "ops/recover.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/rollbacks.h"
#include "convert/formats.h"
#include "convert/importer.h"
#include "core/error_from.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

Recovery recoverBlocks(std::unique_ptr<Input> input, const RecoverRequest& request) {
  // Late history stands after its ticks, so it is found only in an input that can seek.
  if (!input->size()) {
    os::ScratchFile spool(input->name());
    os::copyBytes(*input, *spool.output);
    input = std::move(spool.input);
  }
  WriteOptions write = request.write;
  if (request.output == "-" && write.format.empty()) write.format = "rply";
  return recover(
      std::move(input),
      [&](const Header& header, bool isClip) {
        const std::string output =
            isClip ? clipPath(request.output, header.firstTick) : request.output;
        os::refuseToOverwrite(request.input, output);
        return createReplay(output, header, write);
      },
      request.read.maxExpansion);
}

/// Recovers a file that is not a .rply. It has no blocks at which to resume, so everything after
/// the first fault is lost.
Recovery recoverPrefix(std::unique_ptr<BufferedInput> input, const RecoverRequest& request) {
  const std::uint64_t size = input->size().value_or(0);
  const auto reader = openReplay(std::move(input), request.read);
  const auto writer = createReplay(request.output, reader->header(), request.write);
  RecoveredRun run{.firstTick = reader->header().firstTick};
  const TickRecord* record = nullptr;
  std::optional<Error> fault;
  const auto& importer = dynamic_cast<const Importer&>(*reader);
  std::optional<std::uint64_t> offset = importer.offsetOfNextTick();
  while (!(fault = errorFrom([&] { record = reader->next(); })) && record != nullptr) {
    writer->write(*record);
    ++run.ticks;
    offset = importer.offsetOfNextTick();
    if (!run.firstPredicted && isPredicted(*record)) run.firstPredicted = record->tick;
  }
  if (fault && work::isRefusal(*fault)) throw Error(*fault);
  Recovery recovery{.runs = {run}};
  if (fault || !reader->ending().complete) {
    recovery.losses.push_back({.offset = offset.value_or(0),
                               .bytes = size - std::min(size, offset.value_or(size)),
                               .cause = fault ? fault->what() : "the file is cut off",
                               .from = run.firstTick + run.ticks,
                               .hasOffset = offset.has_value()});
  }
  // The ending of a cut-off file holds its half-written tick, which an export would write again.
  if (recovery.losses.empty()) {
    writer->finish(reader->ending());
  } else if (run.ticks > 0) {
    writer->finish({});
  }
  return recovery;
}

}  // namespace

RecoverResult recoverReplay(const RecoverRequest& request) {
  const std::string& path = request.input;
  auto input =
      std::make_unique<BufferedInput>(path == "-" ? os::standardInput() : os::openInput(path));
  const bool isOurs =
      rplyFormat().hasSignature(*input) || formatOfPath(path) == &formatNamed("rply");
  Recovery recovery =
      isOurs ? recoverBlocks(std::move(input), request) : recoverPrefix(std::move(input), request);
  const auto hasTicks = [](const RecoveredRun& run) { return run.ticks > 0; };
  if (!recovery.losses.empty() && std::ranges::none_of(recovery.runs, hasTicks)) {
    throw Error(ErrorCode::Corrupt, path,
                "nothing was left: not one tick is intact; look for another copy");
  }
  return {std::move(recovery), request.output};
}

std::string clipPath(const std::string& output, Tick firstTick) {
  if (output == "-") return os::nullDevice;
  return os::withExtension(output,
                           fmt::format("from-{}.{}", firstTick.value, os::extensionOf(output)));
}

void listMembers(Members& members, const Loss& loss) {
  members.add("offset", loss.hasOffset ? std::optional(loss.offset) : std::nullopt);
  members.add("bytes", loss.bytes).add("from", loss.from);
  members.add("to", loss.to).add("cause", loss.cause);
}

void listMembers(Members& members, const RecoverResult& result) {
  std::vector<std::function<void(Members&)>> clips;
  for (const RecoveredRun& run : std::span(result.runs).subspan(1)) {
    clips.emplace_back([&](Members& clip) {
      clip.add("output", clipPath(result.output, run.firstTick)).add("firstTick", run.firstTick);
      clip.add("ticks", run.ticks).add("canResimulate", run.canResimulate);
      clip.addIfSet("predictedFrom", run.firstPredicted);
    });
  }
  members.add("output", result.output).add("ticks", result.runs.front().ticks);
  members.addIfSet("predictedFrom", result.runs.front().firstPredicted);
  members.add("clips", std::as_const(clips)).add("lost", result.losses);
}

}  // namespace replay
