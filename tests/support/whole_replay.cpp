#include "support/whole_replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "core/text.h"
#include "os/memory_io.h"

namespace replay::test {
namespace {

std::string describeCopy(TickBuffer tick) { return describe(tick.record()); }

}  // namespace

WholeReplay WholeReplay::read(RecordReader& reader) {
  WholeReplay replay{.header = reader.header()};
  while (const TickRecord* record = reader.next()) replay.ticks.emplace_back(*record);
  replay.ending = reader.ending();
  return replay;
}

WholeReplay WholeReplay::fromRply(Bytes file) {
  Reader reader = readerOf(file);
  return read(reader);
}

TickBuffer& WholeReplay::addTick() {
  const Tick next = header.firstTick + std::ssize(ticks);
  ticks.emplace_back().reset(next);
  return ticks.back();
}

void WholeReplay::writeTo(RecordWriter& writer) const {
  for (TickBuffer tick : ticks) writer.write(tick.record());
  writer.finish(ending);
}

Buffer WholeReplay::toRply(Compression compression) const {
  Buffer file;
  Writer writer(std::make_unique<MemoryOutput>(file), header, compression);
  writeTo(writer);
  return file;
}

bool operator==(const WholeReplay& a, const WholeReplay& b) {
  return a.header == b.header && a.ending == b.ending &&
         std::ranges::equal(a.ticks, b.ticks, {}, describeCopy, describeCopy);
}

std::ostream& operator<<(std::ostream& out, const WholeReplay& replay) {
  constexpr std::size_t mostShown = 40;
  out << replay.header.model.name << ", " << counted(replay.ticks.size(), "tick")
      << (replay.ending.complete ? "" : ", incomplete");
  for (std::size_t index = 0; index < std::min(mostShown, replay.ticks.size()); ++index) {
    out << '\n' << describeCopy(replay.ticks[index]);
  }
  return out;
}

void replaceHash(TickBuffer& tick, const Hash& hash) {
  TickBuffer before = tick;
  tick.clearHashes();
  if (hash.channel.empty()) tick.addHash(hash);
  for (const Hash& other : before.record().hashes) {
    if (other.channel != hash.channel) tick.addHash(other);
  }
  if (!hash.channel.empty()) tick.addHash(hash);
}

std::string describe(const TickRecord& record) {
  std::string text = fmt::format("tick {}", record.tick.value);
  for (const std::string& name : record.joined) text += fmt::format(" join({})", printable(name));
  for (const Command& command : record.commands) {
    text += fmt::format(" command({} {})", command.source, toHex(command.payload));
  }
  for (const Rejection& rejection : record.rejections) {
    text += fmt::format(" reject({} {})", rejection.command, printable(rejection.reason));
  }
  if (record.microseconds) text += fmt::format(" length({})", *record.microseconds);
  if (record.rollbacks) text += fmt::format(" rollbacks({})", toHex(*record.rollbacks));
  for (const Hash& hash : record.hashes) {
    text += fmt::format(" hash({} {}{}{})", printable(hash.channel), toHex(hash.value),
                        hash.span > 0 ? fmt::format(" of {}", hash.span) : "",
                        hash.byModel ? " by the model" : "");
  }
  for (const Marker& marker : record.markers) {
    text += fmt::format(" marker({} {})", printable(marker.name), marker.byModel);
  }
  for (const Attachment& attachment : record.attachments) {
    text += fmt::format(" attachment({} {})", printable(attachment.name), toHex(attachment.data));
  }
  if (const Keyframe* keyframe = record.keyframe) {
    text += fmt::format(" keyframe({} {})", toHex(keyframe->save),
                        keyframe->view ? toHex(*keyframe->view) : "-");
    if (!keyframe->canResume) text += " view alone";
  }
  if (record.history) text += fmt::format(" history({})", toHex(*record.history));
  return text;
}

Reader readerOf(Bytes file) { return Reader(std::make_unique<MemoryInput>(file)); }

}  // namespace replay::test
