#include "ops/truncate.h"

#include <fmt/format.h>

#include <set>

#include "container/hashes.h"
#include "convert/formats.h"
#include "core/error_from.h"
#include "core/text.h"
#include "edit/filter_reader.h"
#include "os/paths.h"

namespace replay {
namespace {

Tick findMarker(RecordReader& reader, const std::string& wanted) {
  constexpr std::size_t mostSuggested = 1000;
  const std::string lower = toLower(wanted);
  std::optional<Tick> partial;
  std::set<std::string> names;
  for (rewound(reader); const TickRecord* record = reader.next();) {
    for (const Marker& marker : record->markers) {
      if (marker.name == wanted) return record->tick;
      if (!partial && toLower(marker.name).find(lower) != std::string::npos) partial = record->tick;
      if (names.size() < mostSuggested) names.insert(marker.name);
    }
  }
  if (partial) return *partial;
  const std::vector<std::string_view> choices(names.begin(), names.end());
  throw Error(ErrorCode::BadInput, reader.name(),
              fmt::format("it has no marker \"{}\"; ", wanted) +
                  (names.empty() ? Message(Remedy::CutByTicks) + ", as it has none at all"
                                 : Message(suggestName(wanted, choices))));
}

std::pair<Tick, Tick> ticksAround(RecordReader& reader, const std::string& marker,
                                  std::optional<std::int64_t> margin) {
  const Tick tick = findMarker(reader, marker);
  const TickRate rate = reader.header().model.tickRate;
  const std::int64_t tenSeconds =
      rate.ticks == 0 ? 100 : std::int64_t{10} * rate.ticks / rate.seconds;
  const std::int64_t reach = margin.value_or(tenSeconds);
  const Tick first = reader.header().firstTick;
  const Tick last = first + reader.tickCount().value_or(0) - 1;
  return {std::max(first, tick - reach), std::min(last, tick + reach)};
}

bool endsWithoutHash(RecordReader& clip) {
  bool hasAny = false;
  bool hasLast = false;
  for (rewound(clip); const TickRecord* record = clip.next();) {
    hasLast = defaultHashOf(*record) != nullptr;
    hasAny = hasAny || hasLast;
  }
  return hasAny && !hasLast;
}

}  // namespace

TruncateResult truncateReplay(RecordReader& replay, const TruncateRequest& request,
                              const ModelFinder& models) {
  std::optional<Tick> from = request.from.tickIn(replay);
  std::optional<Tick> to = request.to.tickIn(replay);
  if (!request.marker.empty())
    std::tie(from, to) = ticksAround(replay, request.marker, request.margin);
  const auto game = models.find(replay.header());
  const auto model = game ? game->create() : nullptr;
  const Clip cut = truncate(replay, {from, to, model.get(), request.playback});

  // Not every format can be read back, nor can standard output. The summary is then of this copy.
  const auto clip = scratchCopyOf(*cut.replay);
  writeReplay(*clip, request.output, request.write);
  std::unique_ptr<RecordReader> written;
  if (os::isRegularFile(request.output) && request.output != "-")
    errorFrom([&] { written = openReplay(request.output, request.read); });
  const Tick first = clip->header().firstTick;
  const Tick last = first + clip->tickCount().value_or(0) - 1;
  using enum TruncateResult::Obstacle;
  return {.written = inspectReplay(written ? *written : rewound(*clip)),
          .firstTick = first,
          .lastTick = last,
          .start = cut.start,
          .obstacle = replay.header().startUnknown ? UnknownStart
                      : !model                     ? NoGame
                      : !model->loadsExactly()     ? InexactLoad
                                                   : NoSave,
          .endsEarly = to > last,
          .endsWithoutHash = endsWithoutHash(*clip),
          .ending = clip->ending()};
}

}  // namespace replay
