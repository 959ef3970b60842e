#include "trace/locate.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error_from.h"
#include "core/field_path.h"
#include "sim/states.h"
#include "trace/locate_search.h"

namespace replay {
namespace {

using Obstacle = os::ProcessCopier::Obstacle;

/// A copy that plays a tick or searches is taken to hang after this much processor time.
constexpr std::chrono::seconds mostTimeOfCopy(4);

FieldAddresses addressesFrom(std::string_view json) {
  FieldAddresses addresses;
  readFromJson(JsonDocument().parse(json), addresses);
  return addresses;
}

template <typename T>
std::string jsonTextOf(const T& value) {
  JsonWriter json;
  writeAsJson(json, value);
  return json.text();
}

bool hasNoAddress(const FieldAddress& field) { return field.size == 0; }

std::string_view reasonFor(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::System:
      return "memory cannot be searched on this system";
    case Obstacle::Threads:
      return "the memory of a game that runs several threads cannot be searched";
    case Obstacle::SharedMemory:
      return "the memory of a game that shares some with other processes cannot be searched";
    default:
      return "it is computed, or no place in memory could be confirmed to hold it";
  }
}

}  // namespace

struct FieldLocator::Parts {
  /// What a search needs. The moments are those before the tick and after it.
  struct Search {
    os::ProcessCopier copier;
    std::array<GameMoment, 2> moments;
  };

  Parts(Model& itsModel, std::vector<std::string> itsPaths, std::function<void()> itsPlay)
      : model(itsModel), paths(std::move(itsPaths)), play(std::move(itsPlay)) {
    if (!paths.empty()) obstacle = os::ProcessCopier::findObstacle();
    if (obstacle == Obstacle::None && errorFrom([&] { search.emplace(); }))
      obstacle = Obstacle::System;
  }

  /// `side` is 0 before the tick, and 1 after it.
  void locate(std::size_t side) {
    // Below this frame, the stack holds nothing of the game's that lasts.
    const void* frame = __builtin_frame_address(0);
    auto addresses = std::make_shared<FieldAddresses>();
    found.at(side) = addresses;
    if (paths.empty()) return;
    const std::optional<Error> error = errorFrom([&] {
      *addresses = ask(frame);
      if (!search || std::ranges::none_of(addresses->fields, hasNoAddress)) return;
      if (side == 0) capture(1, frame, play);
      capture(side, frame, {});
      if (search->moments.at(side).state) searchFor(*addresses, side);
    });
    if (error) failure = error->message().text;
  }

  /// Gives what the description says, or else each path with no address.
  FieldAddresses ask(const void* frame) {
    const std::optional<std::string> answer = model.call(locateFieldsCall, jsonTextOf(paths));
    isDescribed = answer.has_value();
    FieldAddresses addresses;
    if (!answer) {
      for (std::size_t index = 0; index < paths.size(); ++index)
        addresses.fields.push_back({index, paths[index]});
      return addresses;
    }
    addresses = addressesFrom(*answer);
    forgetTemporaries(addresses.fields, frame);
    return addresses;
  }

  /// A game may copy its values into a described object each time that it gives its state. That is
  /// then on the stack, or else it is written again by the next view.
  void forgetTemporaries(std::vector<FieldAddress>& fields, const void* frame) {
    const std::vector<os::MemoryRange> ranges = os::writableMemory(frame);
    if (ranges.empty()) return;
    const auto isLasting = [&](const FieldAddress& field) {
      return std::ranges::any_of(ranges, [&](os::MemoryRange range) {
        return field.address >= range.start && field.address + field.size <= range.end;
      });
    };
    for (FieldAddress& field : std::exchange(fields, {})) {
      if (!isLasting(field)) field.size = 0;
      // A literal cannot be written, but the pointer to it has come before.
      if (field.size != 0 || fields.empty() || fields.back().path != field.path)
        fields.push_back(std::move(field));
    }
    if (!search) return;
    const std::string_view rewritten =
        search->copier.run(mostTimeOfCopy, [&] { return findRewritten(fields); }).value_or("");
    for (std::size_t index = 0; index < rewritten.size(); ++index) {
      if (rewritten[index] != 0) fields[index].size = 0;
    }
  }

  /// Changes every number, and tells for each field whether taking the view changes it back.
  std::string findRewritten(const std::vector<FieldAddress>& fields) {
    std::map<std::uintptr_t, std::uint64_t> originals;
    for (const FieldAddress& field : fields) {
      if (field.size != 0 && field.type < FieldAddress::Type::Pointer)
        originals.emplace(field.address, os::readBits(field.address, 1));
    }
    for (const auto& [address, byte] : originals) os::writeBits(address, 1, byte ^ 1);
    std::ignore = errorFrom([&] { viewOf(model); });
    std::string rewritten;
    for (const FieldAddress& field : fields) {
      const auto original = originals.find(field.address);
      rewritten +=
          char(original != originals.end() && os::readBits(field.address, 1) == original->second);
    }
    return rewritten;
  }

  /// The view is taken in a copy, since a game that caches it would not show the trials' changes.
  void capture(std::size_t side, const void* frame, const std::function<void()>& first) {
    GameMoment& moment = search->moments.at(side);
    const std::optional<std::string_view> state = search->copier.run(mostTimeOfCopy, [&] {
      if (first) first();
      moment.memory.take(frame);
      return std::string(asText(viewOf(model).value()));
    });
    moment.state.reset();
    if (state) moment.state = toBuffer(asBytes(*state));
    if (!state) moment.memory.clear();
  }

  void searchFor(FieldAddresses& addresses, std::size_t side) {
    const GameMoment& now = search->moments.at(side);
    const Schema schema = model.info().stateSchema;
    // An error in the copy would not say that a path is wrong.
    for (const std::string& path : paths) FieldPath(path).valueIn({schema, *now.state});
    const FieldAddresses none;
    const FieldAddresses& hints = side == 1 && found[0] ? *found[0] : none;
    const std::optional<std::string_view> answer = search->copier.run(mostTimeOfCopy, [&] {
      searchForFields(model, search->copier, now, search->moments.at(1 - side), hints, addresses);
      return jsonTextOf(addresses);
    });
    if (answer) addresses = addressesFrom(*answer);
  }

  /// A pointer's target may be known on only one side of the tick, so both sides are asked.
  [[nodiscard]] FieldPlace placeOf(const FieldAddress& field) const {
    std::vector<std::pair<std::shared_ptr<const FieldAddresses>, FieldAddress>> printers;
    for (const std::size_t side : {1, 0}) {
      const auto same = byAddress.at(side).find({field.address, field.size, field.path});
      if (same != byAddress.at(side).end()) printers.emplace_back(found.at(side), *same->second);
    }
    const auto print = [printers = std::move(printers)](Bytes bytes) {
      for (const auto& [addresses, each] : printers) {
        if (std::optional<std::string> text = addresses->print(each, bytes)) return *text;
      }
      return std::string("a pointer");
    };
    const bool isLeft = found[1] && !byAddress[1].contains({field.address, field.size, field.path});
    return {field.path, field.address, field.size, print, field.type, isLeft};
  }

  LocatedFields collect() {
    std::vector<const FieldAddress*> fields;
    for (std::size_t side = 0; side < found.size(); ++side) {
      byAddress.at(side).clear();
      if (!found.at(side)) continue;
      for (const FieldAddress& field : found.at(side)->fields) {
        fields.push_back(&field);
        byAddress.at(side).emplace(Key{field.address, field.size, field.path}, &field);
      }
    }
    std::ranges::stable_sort(fields, {}, &FieldAddress::asked);
    LocatedFields located;
    std::set<Key> listed;
    std::set<std::size_t> present;
    std::set<std::size_t> placed;
    for (const FieldAddress* field : fields) {
      present.insert(field->asked);
      if (field->size == 0) continue;
      placed.insert(field->asked);
      if (listed.insert({field->address, field->size, field->path}).second)
        located.places.push_back(placeOf(*field));
    }
    if (failure) {
      located.limits.push_back(fmt::format("The fields could not be located: {}.", *failure));
      return located;
    }
    std::vector<std::string_view> absent;
    std::vector<std::string_view> unplaced;
    for (std::size_t index = 0; index < paths.size(); ++index) {
      if (!placed.contains(index))
        (present.contains(index) ? unplaced : absent).emplace_back(paths[index]);
    }
    if (!unplaced.empty()) {
      located.limits.push_back(fmt::format(
          "No address was found for {}: {}. {}", fmt::join(unplaced, ", "), reasonFor(obstacle),
          isDescribed ? "Call note() where the game works it out."
                      : "Describe the state with <replay/fields.h>, or call note()."));
    }
    if (!absent.empty())
      located.limits.push_back(
          fmt::format("The state has no {} in this tick.", fmt::join(absent, ", ")));
    return located;
  }

  using Key = std::tuple<std::uint64_t, std::size_t, std::string_view>;

  Model& model;
  std::vector<std::string> paths;
  std::function<void()> play;
  Obstacle obstacle = Obstacle::System;
  std::optional<Search> search;  // Unset if there is an obstacle.
  std::array<std::shared_ptr<const FieldAddresses>, 2> found;
  std::array<std::map<Key, const FieldAddress*>, 2> byAddress;
  bool isDescribed = false;
  std::optional<std::string> failure;
  LocatedFields before;
};

FieldLocator::FieldLocator(Model& model, std::vector<std::string> paths, std::function<void()> play)
    : parts_(std::make_unique<Parts>(model, std::move(paths), std::move(play))) {
  if (!parts_->play) return;
  parts_->locate(0);
  parts_->before = parts_->collect();
}

FieldLocator::~FieldLocator() = default;

const LocatedFields& FieldLocator::before() const { return parts_->before; }

LocatedFields FieldLocator::after() {
  // The tick may have started a thread.
  if (parts_->search && os::ProcessCopier::findObstacle() == Obstacle::Threads) {
    parts_->obstacle = Obstacle::Threads;
    parts_->search.reset();
  }
  parts_->locate(1);
  return parts_->collect();
}

std::string FieldLocator::foresee(
    const std::function<std::string(const LocatedFields&)>& describe) {
  if (!parts_->search || !parts_->play) return {};
  constexpr std::size_t mostBytes = 64 << 10;
  std::string text;
  text.reserve(mostBytes);
  // The function is small enough to need no memory of its own.
  const auto work = [this, &describe] {
    parts_->play();
    return describe(after());
  };
  const std::string_view answer = parts_->search->copier.run(2 * mostTimeOfCopy, work).value_or("");
  if (answer.size() <= mostBytes) text = answer;
  return text;
}

}  // namespace replay
