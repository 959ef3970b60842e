#include "fuzz/patches.h"

#include <functional>

#include "container/byte_patch.h"
#include "container/history.h"
#include "container/message_patch.h"
#include "core/error_from.h"
#include "core/packed.h"
#include "core/wire.h"
#include "fuzz/targets.h"

namespace replay::fuzz {
namespace {

using Parts = std::span<const std::string_view>;

/// A struct with an `id`, by which list elements are paired, and a list of its own kind.
const Schema& treeSchema() {
  static const Schema schema = TypeTable::makeSchema(
      {{.name = "Tree",
        .dataWords = 1,
        .pointers = 1,
        .fields = {{"id", {TypeKind::UInt16}}, {"children", {TypeKind::Struct, 1}}}}},
      {});
  return schema;
}

/// The same bytes for messages that differ only in their layout. Anything else stays as it is.
Buffer inOneLayout(Bytes message) try {
  wire::Reader reader(message);
  wire::Builder copy;
  copy.reset(limits::expansionOf(message.size()));
  copy.copyAny(0, reader, reader.root(), 0);
  return toBuffer(copy.bytes());
} catch (const Error&) {
  return toBuffer(message);
}

void applyInTurn(Parts parts, const std::function<void(Bytes patch, Buffer& state)>& apply) {
  Buffer state = toBuffer(asBytes(parts.front()));
  for (const std::string_view patch : parts.subspan(1)) {
    const std::size_t most = limits::expansionOf(state.size() + patch.size());
    // A copy of its own lets the sanitizer see a read past the patch's end.
    apply(toBuffer(asBytes(patch)), state);
    require(state.size() <= most, "a patch does not expand past the limit");
    // Patching a state that has grown large would only slow the search.
    if (state.size() > 64 << 10) return;
  }
}

void applyToMessage(Parts parts) {
  PatchedMessage message;
  message.assign(toBuffer(asBytes(parts.front())));
  applyInTurn(parts, [&](Bytes patch, Buffer& state) {
    message.apply(patch);
    state = inOneLayout(message.bytes());
  });
}

void recordAndFollow(Parts views, const Schema& schema) {
  HistoryEncoder encoder(schema);
  ViewTracker tracker;
  Tick tick;
  for (const std::string_view text : views) {
    const Buffer view = toBuffer(asBytes(text));
    Buffer found;
    const std::optional<Error> error = errorFrom([&] {
      const Buffer entry = toBuffer(encoder.add(view));
      tracker.add({.tick = tick, .history = entry});
      found = toBuffer(tracker.view().value());
    });
    if (error) require(false, std::string("history that was written is read: ") + error->what());
    const bool isMessage = TypeTable::of(schema) != nullptr;
    require(found == view || (isMessage && inOneLayout(found) == inOneLayout(view)),
            "history gives each view back");
    ++tick;
  }
}

/// The first part is the types, and each other one is the data of a view.
void recordAndFollowPacked(Parts parts) {
  std::vector<std::string> views;
  for (const std::string_view data : parts.subspan(1)) {
    std::array<std::uint8_t, 4> size{};
    storeLittle(size.data(), static_cast<std::uint32_t>(data.size()));
    views.emplace_back(packed::magic).append(asText(size)).append(data).append(parts.front());
  }
  recordAndFollow(std::vector<std::string_view>(views.begin(), views.end()), Schema::json());
}

}  // namespace

void usePatches(Bytes input) {
  if (input.empty()) return;
  const std::vector<std::string_view> parts = split(asText(input.subspan(1)), "\f\f");
  switch (input.front()) {
    case 'b':
      return applyInTurn(parts, [](Bytes patch, Buffer& state) { applyBytePatch(patch, state); });
    case 'm':
      return applyToMessage(parts);
    case 'j':
      return recordAndFollow(parts, Schema::json());
    case 'p':
      return recordAndFollowPacked(parts);
    case 'c':
      return recordAndFollow(parts, treeSchema());
    default:
      return recordAndFollow(parts, Schema());
  }
}

}  // namespace replay::fuzz
