#include "sim/hash_checker.h"

#include <algorithm>
#include <utility>

#include "core/hash_bytes.h"
#include "core/text.h"

namespace replay {

const HashChecker::Finding& HashChecker::check(const TickRecord& record, Simulation& simulation) {
  finding_ = {};
  isIndexed_ = false;
  hasNewChannel_.reset();
  const bool isHashed = defaultHashOf(record) != nullptr;
  bool hasSpan = false;
  for (const Hash& hash : record.hashes) {
    hasSpan = hasSpan || hash.span > (hash.channel.empty() ? 1 : 0);
    marksChannels_ = marksChannels_ || hash.span > 0 || hash.byModel;
  }
  if (hasSpan || (!isHashed && !isSampled_ && unhashedTicks_ < longestSpan))
    span_.add(simulation.gameHash(), simulation.output().hashes);
  for (const Hash& hash : record.hashes) {
    if (hash.span > (hash.channel.empty() ? 1 : 0) &&
        (hash.span != span_.ticks() || hash.span != unhashedTicks_ + 1)) {
      finding_.isOutOfReach = true;
    } else if (hash.channel.empty()) {
      checkDefault(hash, simulation.gameHash());
    } else {
      checkChannel(hash, record, simulation.output());
    }
  }
  finding_.agrees = finding_.agrees && !finding_.differs;
  ++unhashedTicks_;
  if (!isHashed) return finding_;
  if (unhashedTicks_ > 1) isSampled_ = !hasSpan;
  unhashedTicks_ = 0;
  span_.clear();
  return finding_;
}

void HashChecker::checkDefault(const Hash& recorded, GameHash now) {
  const std::uint64_t mix = recorded.span > 1 ? span_.valueOf({}).value_or(0) : now.mix();
  if (recorded.span > 1 ? holds(recorded, mix) : isHashOf(recorded, now)) {
    finding_.agrees = true;
  } else if (!std::exchange(finding_.differs, true)) {
    const auto bytes = recorded.span == 0 ? hashBytes(now.value) : spanBytes(mix);
    finding_.failure = {Failure::Kind::Hash,
                        {toHex(recorded.value), toHex(bytes).substr(0, 2 * recorded.value.size())}};
  }
}

void HashChecker::checkChannel(const Hash& recorded, const TickRecord& record,
                               const StepOutput& output) {
  if (recorded.span > 0) {
    const std::optional<std::uint64_t> now = span_.valueOf(recorded.channel);
    if (!now) return channelDiffers(recorded, std::nullopt);
    if (!holds(recorded, *now)) channelDiffers(recorded, spanBytes(*now));
  } else if (const ChannelHash* now = counterpartOf(recorded, record, output)) {
    if (!std::ranges::equal(recorded.value, now->value)) channelDiffers(recorded, now->value);
  } else {
    if (isTheGames(recorded, output)) channelDiffers(recorded, std::nullopt);
    return;
  }
  if (!sharedChannels_.contains(recorded.channel)) sharedChannels_.emplace(recorded.channel);
}

/// The game's hash for `recorded`, which is in `record`. If a channel has several in one tick, they
/// pair up in order.
const ChannelHash* HashChecker::counterpartOf(const Hash& recorded, const TickRecord& record,
                                              const StepOutput& output) {
  if (!std::exchange(isIndexed_, true)) {
    recordedChannels_.assign(record.hashes, &Hash::channel);
    givenChannels_.assign(output.hashes, &ChannelHash::channel);
  }
  const auto position = static_cast<std::size_t>(&recorded - record.hashes.data());
  const auto found = givenChannels_.find(recorded.channel,
                                         recordedChannels_.countBefore(recorded.channel, position));
  return found ? &output.hashes[*found] : nullptr;
}

/// Whether a channel that the game does not give in this tick is one that it gave.
bool HashChecker::isTheGames(const Hash& recorded, const StepOutput& output) {
  if (recorded.byModel || sharedChannels_.contains(recorded.channel)) return true;
  // Where channels are not marked, a new one beside it shows that it was renamed.
  if (marksChannels_) return false;
  if (!hasNewChannel_) {
    hasNewChannel_ = std::ranges::any_of(output.hashes, [&](const ChannelHash& given) {
      return !sharedChannels_.contains(given.channel) && !recordedChannels_.contains(given.channel);
    });
  }
  return *hasNewChannel_;
}

void HashChecker::channelDiffers(const Hash& recorded, std::optional<Bytes> now) {
  finding_.channels.emplace_back(recorded.channel);
  if (finding_.failure) return;
  finding_.failure = {now ? Failure::Kind::Channel : Failure::Kind::LostChannel,
                      {std::string(recorded.channel), toHex(recorded.value)}};
  if (now) finding_.failure.details.push_back(toHex(*now));
}

}  // namespace replay
