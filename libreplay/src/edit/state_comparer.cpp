#include "edit/state_comparer.h"

#include <algorithm>

#include "core/floats.h"

namespace replay {
namespace {

std::span<const Hash> sortedByChannel(std::span<const Hash> hashes, std::vector<Hash>& storage) {
  if (std::ranges::is_sorted(hashes, {}, &Hash::channel)) return hashes;
  storage.assign(hashes.begin(), hashes.end());
  std::ranges::stable_sort(storage, {}, &Hash::channel);
  return storage;
}

/// The schemas json and packed may give one state two hashes. Then only the states can be compared.
bool hashAlike(const Schema& a, const Schema& b) { return !a.isJson() || !b.isJson() || a == b; }

}  // namespace

Bytes StateTrail::view() {
  return record_->keyframe != nullptr ? record_->keyframe->viewOrSave()
                                      : views_.view().value_or(Bytes());
}

std::shared_ptr<const Buffer> StateTrail::keptView() {
  if (!kept_) kept_ = std::make_shared<const Buffer>(toBuffer(view()));
  return kept_;
}

void StateAgreement::addAlike(const TickRecord& record) {
  for (const Hash& hash : record.hashes) {
    if (!hash.channel.empty() || inDefault != record.tick) addHash(hash.channel, record.tick);
  }
  if (record.history || record.keyframe != nullptr) inViews = record.tick;
}

void StateAgreement::addHash(std::string_view channel, Tick tick) {
  ++hashes;
  if (channel.empty()) {
    inDefault = tick;
  } else if (const auto found = inChannels.find(channel); found != inChannels.end()) {
    found->second = tick;
  } else {
    inChannels.emplace(channel, tick);
  }
}

void StateAgreement::merge(const StateAgreement& other) {
  hashes += other.hashes;
  inDefault = std::max(inDefault, other.inDefault);
  inViews = std::max(inViews, other.inViews);
  for (const auto& [channel, tick] : other.inChannels) {
    Tick& own = inChannels.try_emplace(channel, tick).first->second;
    own = std::max(own, tick);
  }
}

std::optional<Tick> StateAgreement::latest() const {
  std::optional<Tick> tick = std::max(inDefault, inViews);
  for (const auto& [channel, each] : inChannels) tick = std::max(tick, std::optional(each));
  return tick;
}

void StateComparer::compare(StateTrail& a, StateTrail& b) {
  if (!firstTick_ && !a.record().hashes.empty() && !b.record().hashes.empty() &&
      hashAlike(a.schema(), b.schema()))
    compareHashes(a, b);
  if (views_ || !a.hasView() || !b.hasView()) return;
  if (firstTick_) {
    views_ = keep(a, b);
  } else {
    compareViews(a, b);
  }
}

void StateComparer::addAlike(const StateAgreement& ticks) {
  if (firstTick_) return;
  const std::optional<Tick> inViews = agreement_.inViews;
  agreement_.merge(ticks);
  if (unhashed_) agreement_.inViews = inViews;
  if (ticks.hashes > 0) lastHashTick_ = std::max(ticks.inDefault, lastHashTick_);
  for (const auto& [channel, tick] : ticks.inChannels)
    lastHashTick_ = std::max(lastHashTick_, std::optional(tick));
}

void StateComparer::compareHashes(const StateTrail& a, const StateTrail& b) {
  const Tick tick = a.record().tick;
  const auto count = [&](std::optional<bool> agree, std::string_view channel) {
    if (!agree) return;
    if (*agree) return agreement_.addHash(channel, tick);
    ++agreement_.hashes;
    firstTick_ = tick;
    channel.empty() ? void(defaultDiffers_ = true) : void(channels_.emplace_back(channel));
  };
  const std::int64_t before = agreement_.hashes;
  count(RecentHashes::agree(a.record(), a.hashes(), b.record(), b.hashes()), {});
  // A channel may have several hashes in a tick. The sort is stable, so they pair up in order.
  std::array<std::vector<Hash>, 2> storage;
  const auto left = sortedByChannel(a.record().hashes, storage[0]);
  const auto right = sortedByChannel(b.record().hashes, storage[1]);
  auto other = right.begin();
  for (const Hash& hash : left) {
    while (other != right.end() && other->channel < hash.channel) ++other;
    if (hash.channel.empty() || other == right.end() || other->channel != hash.channel) continue;
    count(hashesAgree(hash, *other++), hash.channel);
  }
  if (!firstTick_) {
    if (agreement_.hashes != before) lastHashTick_ = tick;
    return;
  }
  // A channel that agrees even now may never have covered what differs.
  if (defaultDiffers_) lastAgreeingTick_ = agreement_.inDefault;
  for (const std::string& channel : channels_) {
    const auto found = agreement_.inChannels.find(channel);
    if (found != agreement_.inChannels.end() && found->second < tick)
      lastAgreeingTick_ = std::max(lastAgreeingTick_, std::optional(found->second));
  }
}

void StateComparer::compareViews(StateTrail& a, StateTrail& b) {
  const TickRecord& left = a.record();
  const TickRecord& right = b.record();
  const bool areKeyframes = left.keyframe != nullptr && right.keyframe != nullptr;
  const bool hashesAgreeNow = lastHashTick_ == left.tick;
  if (unhashed_ && (hashesAgreeNow || !areKeyframes)) return;
  // Equal entries keep two equal views equal, so few ticks need a closer look.
  const bool followAlike = left.keyframe == nullptr && right.keyframe == nullptr &&
                           agreement_.inViews == left.tick - 1 && left.history && right.history &&
                           asText(*left.history) == asText(*right.history);
  if (followAlike || asText(a.view()) == asText(b.view()) ||
      compareValues({a.schema(), a.view()}, {b.schema(), b.view()}).empty()) {
    if (!unhashed_) agreement_.inViews = left.tick;
  } else if (hashesAgreeNow && ((left.history && right.history) || !areKeyframes)) {
    // A difference that the hash does not see, such as a new field, counts only if there is no
    // other.
    unhashed_ = keep(a, b);
  } else {
    firstTick_ = left.tick;
    lastAgreeingTick_ =
        hashesAgreeNow ? agreement_.inViews : std::max(agreement_.inDefault, agreement_.inViews);
    views_ = keep(a, b);
  }
}

StateComparer::KeptViews StateComparer::keep(StateTrail& a, StateTrail& b) {
  const bool areHistory = a.record().history && b.record().history;
  return {a.record().tick,
          areHistory ? FieldSource::History : FieldSource::Keyframe,
          {&a.schema(), &b.schema()},
          {a.keptView(), b.keptView()}};
}

void StateComparer::finish() {
  if (firstTick_) return;
  lastAgreeingTick_ = unhashed_ ? agreement_.inViews : lastHashTick_;
  if (unhashed_) firstTick_ = unhashed_->tick;
  views_ = std::move(unhashed_);
}

void StateComparer::describeTicks(PairDiff& into) const {
  into.firstStateTick = firstTick_;
  into.lastAgreeingTick = lastAgreeingTick_;
  into.hashesCompared = agreement_.hashes;
  into.channels = channels_;
  into.firstStateChannel = defaultDiffers_ || channels_.empty() ? "" : channels_.front();
}

void StateComparer::describeFields(PairDiff& into, bool swapsSides) const {
  if (!views_) return;
  const auto side = [&](bool isSecond) {
    return TypedValue{*views_->schemas.at(isSecond ? 1 : 0), *views_->bytes.at(isSecond ? 1 : 0)};
  };
  into.fields = explainDifference(side(swapsSides), side(!swapsSides));
  into.fieldsTick = views_->tick;
  into.fieldsFrom = views_->source;
}

}  // namespace replay
