#include "convert/importer.h"

#include "convert/formats.h"

namespace replay {

const TickRecord* Importer::next() {
  if (ended_) return nullptr;
  tick_.reset(header_.firstTick + ticksRead_++);
  try {
    ended_ = !readTick(tick_);
  } catch (const Error& error) {
    throw naming(name(), error);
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

}  // namespace replay
