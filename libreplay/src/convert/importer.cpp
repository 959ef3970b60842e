#include "convert/importer.h"

#include "core/limits.h"
#include "replay/error.h"

namespace replay {

const TickRecord* Importer::next() {
  if (ended_) return nullptr;
  tick_.reset(header_.firstTick + ticksRead_++);
  try {
    ended_ = !readTick(tick_);
  } catch (const Error& error) {
    throw error.in(name());
  }
  return ended_ ? nullptr : &tick_.record();
}

SourceId Importer::addSource(const std::string& sourceName) {
  const SourceId id = sources_.add(sourceName);
  header_.sources.push_back(sourceName);
  return id;
}

SourceId Importer::joinSource(TickBuffer& tick, const std::string& sourceName) {
  const SourceId id = sources_.add(sourceName);
  tick.joined.push_back(sourceName);
  return id;
}

SourceId Importer::sourceNamed(TickBuffer& tick, const std::string& sourceName) {
  const std::optional<SourceId> known = sources_.find(sourceName);
  return known ? *known : joinSource(tick, sourceName);
}

Buffer Importer::takeRest(BufferedInput& input, std::string_view what) {
  constexpr std::size_t most = limits::blockBytes / 2;
  Buffer rest;
  for (Bytes piece; !(piece = input.take(1 << 14)).empty();) {
    if (rest.size() + piece.size() > most) {
      throw Error(ErrorCode::Limit,
                  std::string(what) + " is past the limit of 128 MiB; check that this is a replay");
    }
    rest.insert(rest.end(), piece.begin(), piece.end());
  }
  return rest;
}

}  // namespace replay
