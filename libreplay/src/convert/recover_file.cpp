#include "convert/recover_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "convert/formats.h"
#include "convert/rply.h"
#include "core/error_from.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

Recovery recoverBlocks(const std::string& path, std::unique_ptr<Input> input,
                       const RecoverOptions& options) {
  WriteOptions write = options.write;
  if (options.output == "-" && write.format.empty()) write.format = "rply";
  return recover(std::move(input), [&](const Header& header, bool isClip) {
    const std::string output = isClip ? clipPath(options.output, header.firstTick) : options.output;
    os::refuseToOverwrite(path, output);
    return createReplay(output, header, write);
  });
}

/// Recovers a file that is not a .rply. It has no blocks at which to resume, so everything after
/// the first fault is lost.
Recovery recoverPrefix(std::unique_ptr<BufferedInput> input, const RecoverOptions& options) {
  const BufferedInput& place = *input;
  const std::uint64_t size = input->size().value_or(0);
  const auto reader = openReplay(std::move(input), options.read);
  const auto writer = createReplay(options.output, reader->header(), options.write);
  RecoveredRun run{.firstTick = reader->header().firstTick};
  const TickRecord* record = nullptr;
  std::optional<Error> fault;
  while (!(fault = errorFrom([&] { record = reader->next(); })) && record != nullptr) {
    writer->write(*record);
    ++run.ticks;
  }
  Recovery recovery{.runs = {run}};
  if (fault || !reader->ending().complete) {
    recovery.losses.push_back({place.offset(), size - std::min(size, place.offset()),
                               fault ? fault->what() : "the file is cut off",
                               run.firstTick + run.ticks});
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

Recovery recoverFile(const std::string& path, const RecoverOptions& options) {
  auto input =
      std::make_unique<BufferedInput>(path == "-" ? os::standardInput() : os::openInput(path));
  const bool isOurs =
      rplyFormat().hasSignature(*input) || formatOfPath(path) == &formatNamed("rply");
  Recovery recovery = isOurs ? recoverBlocks(path, std::move(input), options)
                             : recoverPrefix(std::move(input), options);
  const auto hasTicks = [](const RecoveredRun& run) { return run.ticks > 0; };
  if (!recovery.losses.empty() && std::ranges::none_of(recovery.runs, hasTicks)) {
    throw Error(ErrorCode::Corrupt, path,
                "nothing was left: not one tick is intact; look for another copy");
  }
  return recovery;
}

std::string clipPath(const std::string& output, Tick firstTick) {
  if (output == "-") return os::nullDevice;
  return os::withExtension(output,
                           fmt::format("from-{}.{}", firstTick.value, os::extensionOf(output)));
}

}  // namespace replay
