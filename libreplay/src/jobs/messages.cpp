#include "jobs/messages.h"

#include <capnp/dynamic.h>
#include <capnp/serialize.h>

#include <cstring>

#include "core/schema_codec.h"
#include "jobs.capnp.h"

namespace replay {
namespace {

template <typename Reference, typename Type>
concept RefersTo = std::same_as<std::remove_const_t<Reference>, Type>;

// Lists a struct's members in order. It does not compile if one is left out.
#define MEMBERS(Type, ...)                        \
  auto membersOf(RefersTo<Type> auto& instance) { \
    auto& [__VA_ARGS__] = instance;               \
    return std::tie(__VA_ARGS__);                 \
  }

MEMBERS(Job, task, inputs, inputFormat, commandSchema, model, otherBuild, playback, output,
        reusesProcess, everyKeyframe, segments, sync, bless, migrate, testCommand, plan,
        wantsSchema)
MEMBERS(JobInput, name, copy, problem, expectations, excused, earlierRun)
MEMBERS(Expectation, kind, place, text, moment, mostRejected)
MEMBERS(JobOutput, paths, sharedFile, format, compression, overwrite, createsFolders, isDryRun)
MEMBERS(ModelChoice, name, content, timeout, startTimeout)
MEMBERS(PlaybackOptions, config, forceModel)
MEMBERS(Segment, keyframe, last)
MEMBERS(GamePlan, seed, ticks, sources)
MEMBERS(MigrateOptions, mapping, allowLoss)
MEMBERS(Mapping, commands, state)
MEMBERS(SyncOptions, checks, rollback, saveInterval, restartInterval, waitsForClock, earlierRun)
MEMBERS(BlessOptions, acceptRejections, acceptDivergence, alwaysWrite, waitsForClock, addsHistory,
        form, onlyTestsExpectations)
MEMBERS(JobItem, index, candidate, mode, saveUpTo)
MEMBERS(Candidate, picks, ticks)
MEMBERS(WorkerReply, result, isFinal, nextItem, isLast)
MEMBERS(JobResult, error, notes, check, sync, migration, droppedBlockTypes, commands,
        rejectedCommands, commandSchema, outcomes, seconds, startSeconds)
MEMBERS(Outcomes, expectationsMet, broken, problem, rejectedNow, rejectedWhenRecorded)
MEMBERS(BrokenExpectation, place, expected, actual, tick)
MEMBERS(Share, rejected, commands)
MEMBERS(JobError, problem, tick)
MEMBERS(Problem, code, file, place, cause, failure)
MEMBERS(Message, text, file, remedies)
MEMBERS(Message::Mention, remedy, start, size)
MEMBERS(Failure, kind, details, place, log)
MEMBERS(CheckResult, verdict, cause, failingTick, divergence, fields, fieldsTick, commandsAround,
        lastAgreeingTick, agreesAgainTick, ticks, complete, hashesChecked, keyframesChecked,
        keyframesSkipped, uncheckedChannels, notes, suspects, channels, failure, comparesBuilds)
MEMBERS(FieldDifferences, listed, total)
MEMBERS(FieldDifference, path, a, b, ulps)
MEMBERS(ShownCommand, tick, source, json, rejection)
MEMBERS(SyncReport, result, passed, skipped, check, loads, loadsAfterRestart, plainRun)
MEMBERS(Migration, blessing, converted, commands, droppedCommands, losses, unmatched)
MEMBERS(Blessing, changes, refusal, written, droppedBlocks, outcomes)
MEMBERS(Changes, ticks, hadHashes, header, firstTick, firstDivergentTick, hashes, keyframes,
        markers, nowRejected, nowAccepted, reworded, firstNowRejected, fields, fieldsTick, history,
        channelHashes, form, markerMoves, finalState, rejectedBefore, rejectedNow, cause,
        causeIsExact)
MEMBERS(MarkerMove, name, was, now)

auto membersOf(auto& pair) requires requires { pair.first; }
{ return std::tie(pair.first, pair.second); }

using Picks = std::vector<Candidate::Pick>;
using Value = capnp::DynamicValue::Reader;

template <typename T>
concept Optional = requires(T value) {
  value.has_value();
};

/// A field of a struct or an element of a list, in a message that is being built.
struct Slot {
  capnp::DynamicValue::Builder holder;
  unsigned index = 0;

  [[nodiscard]] bool isField() { return holder.getType() == capnp::DynamicValue::STRUCT; }
  auto asStruct() { return holder.as<capnp::DynamicStruct>(); }
  auto asList() { return holder.as<capnp::DynamicList>(); }
  auto field() { return asStruct().getSchema().getFields()[index]; }

  void set(const Value& value) {
    isField() ? asStruct().set(field(), value) : asList().set(index, value);
  }
  auto initStruct() { return isField() ? asStruct().init(field()) : asList()[index]; }
  auto initList(unsigned size) {
    return isField() ? asStruct().init(field(), size) : asList().init(index, size);
  }
};

template <typename T>
void write(Slot& slot, const T& value);

void writeStruct(capnp::DynamicValue::Builder builder, const auto& value) {
  Slot slot{std::move(builder)};
  std::apply([&](const auto&... member) { ((write(slot, member), ++slot.index), ...); },
             membersOf(value));
}

template <typename T>
void write(Slot& slot, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    slot.set(value);
  } else if constexpr (std::is_enum_v<T>) {
    slot.set(static_cast<int>(value));
  } else if constexpr (std::same_as<T, Tick>) {
    slot.set(value.value);
  } else if constexpr (std::same_as<T, std::chrono::milliseconds>) {
    slot.set(value.count());
  } else if constexpr (std::same_as<T, std::string>) {
    if (!value.empty()) slot.set(toText(value));
  } else if constexpr (std::same_as<T, Picks>) {
    // A candidate can have millions, so they are copied as one block.
    slot.set(capnp::Data::Reader(kj::arrayPtr(value.data(), value.size()).asBytes()));
  } else if constexpr (std::same_as<T, Schema>) {
    encodeSchema(value, slot.initStruct().template as<format::Schema>());
  } else if constexpr (Optional<T>) {
    if (value) write(slot, std::span(&*value, 1));
  } else if constexpr (std::ranges::range<T>) {
    if (value.empty()) return;
    Slot element{slot.initList(value.size())};
    for (const auto& each : value) {
      write(element, each);
      ++element.index;
    }
  } else {
    writeStruct(slot.initStruct(), value);
  }
}

template <typename T>
void read(const Value& from, T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    value = from.as<T>();
  } else if constexpr (std::same_as<T, Tick>) {
    value = Tick{from.as<std::int64_t>()};
  } else if constexpr (std::is_enum_v<T> || std::same_as<T, std::chrono::milliseconds>) {
    value = T(from.as<std::int64_t>());
  } else if constexpr (std::same_as<T, std::string>) {
    value = toString(from.as<capnp::Text>());
  } else if constexpr (std::same_as<T, Picks>) {
    const capnp::Data::Reader bytes = from.as<capnp::Data>();
    value.resize(bytes.size() / sizeof(Candidate::Pick));
    std::ranges::copy(bytes, reinterpret_cast<kj::byte*>(value.data()));
  } else if constexpr (std::same_as<T, Schema>) {
    value = decodeSchema(from.as<format::Schema>());
  } else if constexpr (Optional<T>) {
    for (const Value& each : from.as<capnp::DynamicList>()) read(each, value.emplace());
  } else if constexpr (std::same_as<T, Renames>) {
    std::vector<std::pair<std::string, std::optional<std::string>>> entries;
    read(from, entries);
    value.insert(entries.begin(), entries.end());
  } else if constexpr (std::ranges::range<T>) {
    value.clear();
    for (const Value& each : from.as<capnp::DynamicList>()) read(each, value.emplace_back());
  } else {
    const auto holder = from.as<capnp::DynamicStruct>();
    auto field = holder.getSchema().getFields();
    unsigned index = 0;
    std::apply([&](auto&... member) { (read(holder.get(field[index++]), member), ...); },
               membersOf(value));
  }
}

capnp::StructSchema wireSchemaOf(const Job& /*message*/) {
  return capnp::Schema::from<wire::Job>();
}
capnp::StructSchema wireSchemaOf(const JobItem& /*message*/) {
  return capnp::Schema::from<wire::JobItem>();
}
capnp::StructSchema wireSchemaOf(const WorkerReply& /*message*/) {
  return capnp::Schema::from<wire::WorkerReply>();
}

}  // namespace

template <typename Message>
Buffer encodeMessage(const Message& message) {
  capnp::MallocMessageBuilder builder(128);
  writeStruct(builder.initRoot<capnp::DynamicStruct>(wireSchemaOf(message)), message);
  const auto words = capnp::messageToFlatArray(builder);
  return toBuffer({words.asBytes().begin(), words.asBytes().size()});
}

template <typename Message>
Message decodeMessage(const Buffer& bytes) {
  capnp::FlatArrayMessageReader reader(
      {reinterpret_cast<const capnp::word*>(bytes.data()), bytes.size() / sizeof(capnp::word)},
      {.traversalLimitInWords = 4 * bytes.size()});
  Message message;
  read(reader.getRoot<capnp::DynamicStruct>(wireSchemaOf(message)), message);
  return message;
}

template Buffer encodeMessage(const Job&);
template Buffer encodeMessage(const JobItem&);
template Buffer encodeMessage(const WorkerReply&);
template Job decodeMessage(const Buffer&);
template JobItem decodeMessage(const Buffer&);
template WorkerReply decodeMessage(const Buffer&);

}  // namespace replay
