#include "trace/log_to_trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>

namespace replay {
namespace {

template <typename Number>
Number numberIn(Bytes bytes, std::size_t index = 0) {
  Number number{};
  std::memcpy(&number, bytes.data() + index * sizeof number, std::min(sizeof number, bytes.size()));
  return number;
}

/// A vector's higher elements are often left over from something else.
template <typename Number>
std::string firstTwoIn(Bytes bytes) {
  return fmt::format("{} {}", numberIn<Number>(bytes), numberIn<Number>(bytes, 1));
}

std::string rawText(MachineType type, Bytes bytes) {
  if (type == MachineType::Float) return fmt::to_string(numberIn<float>(bytes));
  if (type == MachineType::Double) return fmt::to_string(numberIn<double>(bytes));
  if (type == MachineType::Integers) return firstTwoIn<std::int32_t>(bytes);
  if (type == MachineType::Floats) return firstTwoIn<float>(bytes);
  if (type == MachineType::Doubles) return firstTwoIn<double>(bytes);
  const std::size_t unusedBits = 64 - 8 * bytes.size();
  return fmt::to_string(static_cast<std::int64_t>(numberIn<std::uint64_t>(bytes) << unusedBits) >>
                        unusedBits);
}

/// Follows what a field holds, from store to store.
struct FollowedField {
  const FieldPlace* place = nullptr;
  Buffer bytes;
  const Buffer* finalBytes = nullptr;  ///< Null if the field has left the place.
  bool isKnown = true;                 ///< Whether `bytes` were ever the field's value.
  /// Only these stores are the field's. The memory had another use before or after them.
  std::size_t firstStore = 0;
  std::size_t endStore = ~std::size_t{0};
  std::optional<std::size_t> reallocatedAt;
  bool isSteady = isKnown;  ///< The place is the same object's throughout.
  bool hasUntracedWrite = false;

  [[nodiscard]] bool overlaps(std::uintptr_t address, std::size_t size) const {
    return address < place->address + place->size && place->address < address + size;
  }
  void apply(std::uintptr_t address, Bytes written) {
    const std::uintptr_t start = std::max(address, place->address);
    const std::uintptr_t end = std::min(address + written.size(), place->address + place->size);
    std::copy_n(&written[start - address], end - start, &bytes[start - place->address]);
  }
};

class TraceBuilder {
 public:
  TraceBuilder(const StepLog& log, const ProcessMap& process, std::vector<LoggedNote> notes)
      : log_(log), process_(process), notes_(std::move(notes)), isNoteListed_(notes_.size()) {}

  void follow(std::span<const FieldSnapshot> before, std::span<const FieldSnapshot> after) {
    for (const FieldSnapshot& each : before) fieldAt(each, true);
    for (const FieldSnapshot& each : after) fieldAt(each, false).finalBytes = &each.bytes;
    for (const StepLog::Allocation& allocation : log_.allocations) {
      for (FollowedField& field : fields_) {
        if (!field.overlaps(allocation.address, allocation.size)) continue;
        field.isSteady = false;
        if (field.finalBytes == nullptr)
          field.endStore = std::min(field.endStore, allocation.storesBefore);
        (field.isKnown ? field.reallocatedAt.emplace() : field.firstStore) =
            allocation.storesBefore;
      }
    }
  }

  Trace build() {
    nextLine_ = log_.lineCount - std::min(log_.lineCount, StepLog::mostLines);
    for (std::size_t index = 0; index <= log_.events.size(); ++index) {
      if (index == log_.narrowedAfter) trace_.narrowedAfter = trace_.events.size();
      addLinesBefore(index);
      if (index < log_.events.size()) addEvent(index);
    }
    // What is missing from a log that ends early must not be taken for a difference.
    if (log_.end != StepLog::End::Finished && !trace_.narrowedAfter)
      trace_.narrowedAfter = trace_.events.size();
    for (std::size_t index = 0; index < notes_.size(); ++index) {
      if (!isNoteListed_[index]) addNote(index, {});
    }
    if (log_.end == StepLog::End::Finished) checkFields();
    return std::move(trace_);
  }

 private:
  FollowedField& fieldAt(const FieldSnapshot& snapshot, bool isKnown) {
    const auto found = std::ranges::find_if(fields_, [&](const FollowedField& field) {
      return field.place->path == snapshot.place.path && field.place->size == snapshot.place.size &&
             field.place->address == snapshot.place.address;
    });
    if (found != fields_.end()) return *found;
    return fields_.emplace_back(FollowedField{&snapshot.place, snapshot.bytes, nullptr, isKnown});
  }

  std::size_t frameAt(std::uintptr_t address, std::optional<std::size_t> caller) {
    const auto [found, isNew] = frames_.try_emplace({address, caller}, trace_.frames.size());
    if (isNew) {
      const ProcessMap::Module& module = *process_.moduleAt(address);
      trace_.frames.push_back({{.module = module.path, .address = address - module.bias}, caller});
    }
    return found->second;
  }

  std::size_t frameOf(const CodePlace& place) {
    std::vector<std::uint32_t> newCalls;
    std::uint32_t call = place.caller;
    for (; call != CodePlace::noCaller && !calls_.contains(call); call = log_.calls[call].caller)
      newCalls.push_back(call);
    std::optional<std::size_t> frame;
    if (call != CodePlace::noCaller) frame = calls_[call];
    std::ranges::reverse(newCalls);
    for (const std::uint32_t each : newCalls)
      frame = calls_[each] = frameAt(log_.calls[each].address, frame);
    return frameAt(place.address, frame);
  }

  void addLinesBefore(std::size_t event) {
    for (; nextLine_ < log_.lineCount; ++nextLine_) {
      const StepLog::Line& line = log_.lines[nextLine_ % StepLog::mostLines];
      if (line.eventsBefore > event) return;
      trace_.events.push_back({TraceEvent::Kind::Line, frameOf(line.place)});
      const Bytes value = Bytes(line.value).first(line.size);
      // Some compilers move a pointer as if it were a double.
      const bool isPointer = line.type == MachineType::Double &&
                             process_.mayBeAddress(numberIn<std::uint64_t>(value), 8);
      if (line.type != MachineType::Unknown && !isPointer)
        trace_.events.back().values.push_back({.after = rawText(line.type, value)});
    }
  }

  void addNote(std::size_t number, const CodePlace& place) {
    LoggedNote& note = notes_[number];
    isNoteListed_[number] = true;
    std::optional<std::size_t> frame;
    if (place.address != 0) {
      frame = frameOf(place);
    } else {
      if (note.stack.empty()) note.stack.emplace_back();
      std::ranges::reverse(note.stack);
      for (StackFrame& each : note.stack) {
        trace_.frames.push_back({std::move(each), frame});
        frame = trace_.frames.size() - 1;
      }
    }
    trace_.events.push_back({TraceEvent::Kind::Note, *frame, {std::move(note.value)}});
  }

  void addEvent(std::size_t index) {
    const StepLog::Event& event = log_.events[index];
    if (event.note) {
      if (*event.note < notes_.size()) addNote(*event.note, event.place);
      return;
    }
    const std::size_t first = nextStore_;
    while (nextStore_ < log_.stores.size() && log_.stores[nextStore_].event == index) ++nextStore_;
    std::vector<TracedValue> values;
    for (FollowedField& field : fields_) {
      if (std::optional<TracedValue> value = write(field, first, nextStore_))
        values.push_back(std::move(*value));
    }
    // What the memory held before may never have been set, so that is left out.
    if (values.empty())
      values.push_back(
          {.after = unnamedText(event, first < nextStore_ ? log_.stores[first].after : Bytes())});
    trace_.events.push_back({TraceEvent::Kind::Write, frameOf(event.place), std::move(values)});
  }

  /// Applies one event's stores. Gives nothing if none of them touches the field.
  std::optional<TracedValue> write(FollowedField& field, std::size_t first, std::size_t end) const {
    std::optional<TracedValue> value;
    end = std::min(end, field.endStore);
    for (std::size_t index = std::max(first, field.firstStore); index < end; ++index) {
      const StepLog::Store& store = log_.stores[index];
      if (!field.overlaps(store.address, store.after.size())) continue;
      if (field.reallocatedAt && *field.reallocatedAt <= index) {
        field.reallocatedAt.reset();
        field.isKnown = false;
      }
      if (!value) {
        const Buffer expected = field.bytes;
        field.apply(store.address, store.before);
        field.hasUntracedWrite |= field.isSteady && field.bytes != expected;
        value = {field.place->path, field.isKnown ? field.place->print(field.bytes) : ""};
      }
      field.apply(store.address, store.after);
      field.isKnown = true;
    }
    if (value) value->after = field.place->print(field.bytes);
    return value;
  }

  [[nodiscard]] std::string unnamedText(const StepLog::Event& event, Bytes bytes) const {
    if (event.size == 0) return "bytes";
    if (event.type != MachineType::Unknown) {
      const auto word = numberIn<std::uint64_t>(bytes);
      if (event.size == sizeof word && process_.mayBeAddress(word, event.size)) return "pointer";
      if (event.type != MachineType::Integer || !mayHoldPadding(word, event.size))
        return rawText(event.type, bytes);
    }
    return fmt::format("{} bytes", event.size);
  }

  void checkFields() {
    for (const FollowedField& field : fields_) {
      if (field.finalBytes == nullptr) continue;
      if (!field.isKnown && log_.narrowedAfter) {
        trace_.limits.push_back(fmt::format(
            "The tick writes so much that writes to {}, which it creates or moves, were "
            "not followed to the end.",
            field.place->path));
      } else if (field.hasUntracedWrite ||
                 (field.bytes != *field.finalBytes && !field.reallocatedAt)) {
        trace_.limits.push_back(
            fmt::format("{} was changed by something that is not traced, such as another "
                        "thread, a system call or the code that gives the state.",
                        field.place->path));
      }
    }
  }

  const StepLog& log_;
  const ProcessMap& process_;
  std::vector<LoggedNote> notes_;
  std::vector<bool> isNoteListed_;
  std::vector<FollowedField> fields_;
  std::map<std::pair<std::uintptr_t, std::optional<std::size_t>>, std::size_t> frames_;
  std::unordered_map<std::uint32_t, std::size_t> calls_;  // The frame of each of the log's calls.
  std::size_t nextLine_ = 0;
  std::size_t nextStore_ = 0;
  Trace trace_;
};

}  // namespace

FieldSnapshot::FieldSnapshot(FieldPlace itsPlace)
    : place(std::move(itsPlace)),
      bytes(memoryAt(place.address), memoryAt(place.address) + place.size) {}

Trace toTrace(const StepLog& log, const ProcessMap& process, std::span<const FieldSnapshot> before,
              std::span<const FieldSnapshot> after, std::vector<LoggedNote> notes) {
  TraceBuilder builder(log, process, std::move(notes));
  builder.follow(before, after);
  return builder.build();
}

}  // namespace replay
