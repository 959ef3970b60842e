#include <algorithm>
#include <utility>

#include "calls.h"
#include "container/crash_record.h"
#include "container/tick_range.h"
#include "os/paths.h"
#include "reader_handle.h"
#include "sim/states.h"

using namespace replay;
using c::attempt;
using c::given;

namespace {

const Hash* hashOf(const replay_reader& handle) {
  return handle.record != nullptr ? defaultHashOf(*handle.record) : nullptr;
}

Error unknownStart(const RecordReader& reader) {
  return {ErrorCode::Incompatible, reader.name(),
          "it starts with no state, so it can be re-simulated only from a "
          "keyframe; seek to one, or cut it from the original again, with a model"};
}

}  // namespace

replay_reader::replay_reader(c::ReplayFile from)
    : file(std::move(from)), reader(file.open()), tick(reader->header().model.commandSchema) {
  const Header& own = reader->header();
  header = {REPLAY_ABI_VERSION, info(own.model), own.seed, own.config.c_str(), own.firstTick.value};
  if (own.startState)
    header.start_state = headerCopies.keepState(own.model.stateSchema, *own.startState);
  for (const auto& [name, value] : own.metadata) {
    metadata.push_back(headerCopies.entry(name, asBytes(value)));
  }
  attachments = headerCopies.entries(own.attachments);
  header.metadata = metadata.data();
  header.metadata_count = metadata.size();
  header.attachments = attachments.data();
  header.attachment_count = attachments.size();
}

replay_reader* replay_reader_open(const char* path, uint32_t abi_version) {
  const replay_reader_options options{abi_version};
  return replay_reader_open_with(path, &options);
}

replay_reader* replay_reader_open_with(const char* path, const replay_reader_options* options) {
  return attempt<replay_reader*>(
      nullptr, [&] { return new replay_reader(c::ReplayFile::of(path, options)); });
}

replay_reader* replay_reader_open_limited(const char* path, const replay_reader_options* options,
                                          uint32_t max_expansion) {
  return attempt<replay_reader*>(
      nullptr, [&] { return new replay_reader(c::ReplayFile::of(path, options, max_expansion)); });
}

const replay_header* replay_reader_header(const replay_reader* reader) {
  return attempt<const replay_header*>(nullptr, [&] { return &given(reader, "reader").header; });
}

int64_t replay_reader_tick_count(replay_reader* reader) {
  return attempt<int64_t>(-1, [&] {
    if (const auto count = given(reader, "reader").reader->tickCount()) return *count;
    if (!os::isRegularFile(reader->file.path)) {
      throw Error(ErrorCode::Unsupported, "a pipe has no known length; use a file");
    }
    if (!reader->countedTicks) {
      std::int64_t count = 0;
      for (const auto again = reader->file.open(); again->next() != nullptr;) ++count;
      reader->countedTicks = count;
    }
    return *reader->countedTicks;
  });
}

int replay_reader_next(replay_reader* reader, const replay_tick** tick) {
  return attempt(-1, [&] {
    given(tick, "tick") = nullptr;
    if (hashOf(given(reader, "reader")) != nullptr) reader->span.clear();
    reader->record = nullptr;
    reader->details.reset();
    const TickRecord* record = reader->record = reader->reader->next();
    reader->isAtEnd = record == nullptr;
    if (record == nullptr) return 0;
    *tick = reader->tick(
        {record->tick, record->commands, reader->reader->sources(), record->microseconds});
    return 1;
  });
}

int replay_reader_has_hash(const replay_reader* reader) {
  return attempt(-1, [&] { return hashOf(given(reader, "reader")) != nullptr ? 1 : 0; });
}

int replay_reader_hash_differs(const replay_reader* reader, uint64_t hash) {
  return attempt(-1, [&] {
    const Hash* recorded = hashOf(given(reader, "reader"));
    if (recorded != nullptr && reader->reader->header().startUnknown && !reader->gaveKeyframe) {
      throw unknownStart(*reader->reader);
    }
    if (reader->record == nullptr) return 0;
    if (std::exchange(reader->spanEnd, reader->record->tick) != reader->record->tick)
      reader->span.add({hash}, {});
    const auto differs = [&](const Hash& each) {
      if (!each.channel.empty()) return false;
      if (each.span <= 1) return !isHashOf(each, {hash});
      if (each.span == reader->span.ticks()) return !holds(each, *reader->span.valueOf({}));
      throw Error(ErrorCode::BadInput,
                  "it is lean, so each hash covers several ticks; give the hash of every tick")
          .in(reader->reader->name());
    };
    return std::ranges::any_of(reader->record->hashes, differs) ? 1 : 0;
  });
}

int replay_reader_seek(replay_reader* reader, int64_t tick, replay_bytes* save) {
  return attempt([&] {
    given(save, "save") = {};
    RecordReader& file = *given(reader, "reader").reader;
    if (!file.canSeek()) {
      throw Error(ErrorCode::Unsupported, "only a .rply file can seek; convert it to one")
          .in(file.name());
    }
    const Tick first = file.header().firstTick;
    const auto count = file.tickCount();
    if (Tick{tick} < first - 1 || (count && Tick{tick} >= first + *count)) {
      throw outsideReplay(file.name(), {tick}, first, first + count.value_or(0));
    }
    const std::optional<Tick> keyframe = file.keyframeAtOrBefore({tick});
    if (!keyframe && file.header().startUnknown) throw unknownStart(*reader->reader);
    reader->record = nullptr;
    reader->details.reset();
    reader->span.clear();
    reader->spanEnd.reset();
    reader->isAtEnd = false;
    reader->gaveKeyframe = keyframe.has_value();
    file.seek(keyframe.value_or(first));
    if (!keyframe) return;
    const TickRecord* record = reader->record = file.next();
    if (record == nullptr || record->keyframe == nullptr) {
      throw Error(ErrorCode::Corrupt, "a keyframe is missing; run `replay check`").in(file.name());
    }
    reader->saveCopy.clear();
    *save = reader->saveCopy.keepState(file.header().model.stateSchema, record->keyframe->save);
  });
}

int replay_reader_is_complete(const replay_reader* reader) {
  return attempt(-1, [&] {
    if (!given(reader, "reader").isAtEnd) {
      throw Error(ErrorCode::BadInput, "that is known only at the end; read every tick first");
    }
    return reader->reader->ending().complete ? 1 : 0;
  });
}

const char* replay_reader_crash(replay_reader* reader, int survived) {
  if (replay_reader_is_complete(reader) < 0) return nullptr;
  return attempt<const char*>(nullptr, [&] {
    const Ending& ending = reader->reader->ending();
    const std::optional<Crash> crash = survived != 0 ? survivedCrashOf(ending) : crashOf(ending);
    return (reader->json = crash ? toJson(*crash) : "null").c_str();
  });
}

void replay_reader_close(replay_reader* reader) { delete reader; }
