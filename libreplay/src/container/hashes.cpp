#include "container/hashes.h"

#include <algorithm>

#include "container/digest.h"
#include "core/endian.h"
#include "core/hash_bytes.h"

namespace replay {

std::uint64_t wholeValueOf(const Hash& hash) {
  std::uint64_t number = 0;
  for (const std::uint8_t byte : hash.value) number = number << 8 | byte;
  return number;
}

std::uint64_t spanValueOf(const Hash& hash) {
  std::array<std::uint8_t, wholeHashBytes> bytes{};
  std::copy_n(hash.value.begin(), std::min(hash.value.size(), bytes.size()), bytes.begin());
  return loadLittle<std::uint64_t>(bytes.data());
}

std::array<std::uint8_t, wholeHashBytes> spanBytes(std::uint64_t value) {
  std::array<std::uint8_t, wholeHashBytes> bytes{};
  storeLittle(bytes.data(), value);
  return bytes;
}

bool holds(const Hash& hash, std::uint64_t value) {
  return startAlike(hash.value, spanBytes(value));
}

void addDefaultHash(TickBuffer& tick, GameHash hash, std::size_t width) {
  if (width == wholeHashBytes) {
    tick.addHash({{}, hashBytes(hash.value)});
    if (hash.digest == 0) return;
    width = usualHashBytes;
  }
  tick.addHash({{}, Bytes(spanBytes(hash.mix())).first(width), 1});
}

bool isHashOf(const Hash& recorded, GameHash hash) {
  if (recorded.span == 0) return startAlike(recorded.value, hashBytes(hash.value));
  // A game's own loop gives a recorder 64 bits, and may give the protocol all that it has.
  return holds(recorded, hash.mix()) || (hash.digest != 0 && holds(recorded, mixed(hash.value)));
}

std::optional<bool> hashesAgree(const Hash& a, const Hash& b) {
  if (a.span == b.span) {
    return a.channel.empty() ? startAlike(a.value, b.value) : std::ranges::equal(a.value, b.value);
  }
  if (a.span > b.span) return hashesAgree(b, a);
  if (!a.channel.empty() || a.span != 0 || b.span != 1 || a.value.size() != wholeHashBytes)
    return std::nullopt;
  return holds(b, mixed(wholeValueOf(a)));
}

const Hash* defaultHashOf(const TickRecord& record) {
  const auto found = std::ranges::find(record.hashes, std::string_view(), &Hash::channel);
  return found == record.hashes.end() ? nullptr : &*found;
}

void SpanHasher::add(GameHash hash, std::span<const ChannelHash> channels) {
  ++ticks_;
  value_ = extendedSpan(value_, hash.mix());
  for (auto& [name, value] : channels_) value = extendedSpan(value, 0);
  for (const ChannelHash& given : channels) {
    Digest digest;
    digest.add(given.value);
    channels_[given.channel] += digest.value();
  }
}

void SpanHasher::clear() {
  ticks_ = 0;
  value_ = 0;
  channels_.clear();
}

std::optional<std::uint64_t> SpanHasher::valueOf(std::string_view channel) const {
  if (channel.empty()) return value_;
  const auto found = channels_.find(channel);
  return found != channels_.end() ? std::optional(found->second) : std::nullopt;
}

void SpanHasher::addTo(TickBuffer& tick) const {
  const auto span = static_cast<std::uint8_t>(ticks_);
  tick.addHash({{}, Bytes(spanBytes(value_)).first(usualHashBytes), span});
  for (const auto& [name, value] : channels_) tick.addHash({name, spanBytes(value), span, true});
}

void SpanHasher::addRestOf(const Hash& recorded, TickBuffer& tick) const {
  const auto span = static_cast<std::uint8_t>(recorded.span - ticks_);
  std::uint64_t beginning = valueOf(recorded.channel).value_or(0);
  for (std::size_t count = 0; count < span; ++count) beginning = extendedSpan(beginning, 0);
  const std::uint64_t rest = spanValueOf(recorded) - beginning;
  // Nothing is left of a channel that the game gave only in the beginning.
  if (rest == 0 && !recorded.channel.empty()) return;
  tick.addHash({recorded.channel, Bytes(spanBytes(rest)).first(recorded.value.size()), span,
                recorded.byModel});
}

}  // namespace replay
