#include "replay/reader.h"

#include "abi/translation.h"
#include "calls.h"
#include "container/tick_range.h"
#include "sim/states.h"

using namespace replay;
using c::attempt;
using c::given;

struct replay_reader {
  explicit replay_reader(const char* path)
      : reader(path), tick(reader.header().model.commandSchema) {
    const Header& own = reader.header();
    header = {REPLAY_ABI_VERSION, info(own.model), own.seed, own.config.c_str(),
              own.firstTick.value};
    if (own.startState) header.start_state = endedWithZero(*own.startState, startState);
  }

  /// Copies `bytes` into `into` and appends a zero. The caller can then read JSON as a string, and
  /// an empty save gets a non-null pointer.
  static replay_bytes endedWithZero(Bytes bytes, Buffer& into) {
    into.assign(bytes.begin(), bytes.end());
    into.push_back(0);
    return {into.data(), bytes.size()};
  }

  [[nodiscard]] const Hash* hash() const {
    return record != nullptr ? defaultHashOf(*record) : nullptr;
  }

  [[nodiscard]] Error unknownStart() const {
    return {ErrorCode::Incompatible,
            reader.name() +
                ": it starts with no state, so it can be re-simulated only from a "
                "keyframe; seek to one, or cut it from the original again, with a model"};
  }

  Reader reader;
  TickForC tick;
  InfoForC info;
  replay_header header{};
  Buffer startState;
  Buffer save;
  const TickRecord* record = nullptr;
  bool isAtEnd = false;
  bool gaveKeyframe = false;
};

replay_reader* replay_reader_open(const char* path, uint32_t abi_version) {
  return attempt<replay_reader*>(nullptr, [&] {
    requireAbiVersion(abi_version, "the caller");
    return new replay_reader(&given(path, "path"));
  });
}

const replay_header* replay_reader_header(const replay_reader* reader) {
  return attempt<const replay_header*>(nullptr, [&] { return &given(reader, "reader").header; });
}

int64_t replay_reader_tick_count(replay_reader* reader) {
  return attempt<int64_t>(-1, [&] {
    if (const auto count = given(reader, "reader").reader.tickCount()) return *count;
    throw Error(ErrorCode::Unsupported, "a pipe has no known length; use a file");
  });
}

int replay_reader_next(replay_reader* reader, const replay_tick** tick) {
  return attempt(-1, [&] {
    given(tick, "tick") = nullptr;
    given(reader, "reader").record = nullptr;
    const TickRecord* record = reader->record = reader->reader.next();
    reader->isAtEnd = record == nullptr;
    if (record == nullptr) return 0;
    *tick = reader->tick(
        {record->tick, record->commands, reader->reader.sources(), record->microseconds});
    return 1;
  });
}

int replay_reader_has_hash(const replay_reader* reader) {
  return attempt(-1, [&] { return given(reader, "reader").hash() != nullptr ? 1 : 0; });
}

int replay_reader_hash_differs(const replay_reader* reader, uint64_t hash) {
  return attempt(-1, [&] {
    const Hash* recorded = given(reader, "reader").hash();
    if (recorded != nullptr && reader->reader.header().startUnknown && !reader->gaveKeyframe) {
      throw reader->unknownStart();
    }
    return recorded != nullptr && !hashesAgree(*recorded, {{}, hashBytes(hash)}) ? 1 : 0;
  });
}

int replay_reader_seek(replay_reader* reader, int64_t tick, replay_bytes* save) {
  return attempt([&] {
    given(save, "save") = {};
    Reader& file = given(reader, "reader").reader;
    const Tick first = file.header().firstTick;
    const auto count = file.tickCount();
    if (Tick{tick} < first - 1 || (count && Tick{tick} >= first + *count)) {
      throw outsideReplay(file.name(), {tick}, first, first + count.value_or(0));
    }
    const std::optional<Tick> keyframe = file.keyframeAtOrBefore({tick});
    if (!keyframe && file.header().startUnknown) throw reader->unknownStart();
    reader->record = nullptr;
    reader->isAtEnd = false;
    reader->gaveKeyframe = keyframe.has_value();
    file.seek(keyframe.value_or(first));
    if (!keyframe) return;
    const TickRecord* record = reader->record = file.next();
    if (record == nullptr || record->keyframe == nullptr) {
      throw Error(ErrorCode::Corrupt, "a keyframe is missing; run `replay check`").at(file.name());
    }
    *save = replay_reader::endedWithZero(record->keyframe->save, reader->save);
  });
}

int replay_reader_is_complete(const replay_reader* reader) {
  return attempt(-1, [&] {
    if (!given(reader, "reader").isAtEnd) {
      throw Error(ErrorCode::BadInput, "that is known only at the end; read every tick first");
    }
    return reader->reader.ending().complete ? 1 : 0;
  });
}

void replay_reader_close(replay_reader* reader) { delete reader; }
