#include "colony/state.h"

#include <fmt/format.h>

#include "colony/transfer.h"
#include "replay/capnp.h"

namespace replay::colony {
namespace {

/// Over three years of play, and far enough from `never` for as many again.
constexpr Time greatestAge = Time{1} << 31;

std::unique_ptr<World> readWorld(const Rules& rules, schema::State::Reader in) {
  const unsigned seats = in.getPlayers().size();
  require(seats >= 1 && seats <= mostPlayers, "it has no players, or too many");
  require(in.getCamps() >= seats && in.getCamps() <= mostCamps &&
              in.getCamps() <= in.getBuildings().size(),
          "the number of camps does not fit its players and buildings");
  auto world = std::make_unique<World>(rules, in.getSeed(), in.getCamps(), seats);
  Transfer(*world).state(in);
  world->rebuildIndexes();
  return world;
}

std::unique_ptr<World> readSoundWorld(const Rules& rules, schema::State::Reader in) {
  require(in.getAge() <= greatestAge, "it is too old");
  auto world = readWorld(rules, in);
  world->buildings.forEach([&](BuildingId id) {
    require(world->buildingAt(world->cellOf(id)) == id, "two buildings share a cell");
  });
  if (const std::string broken = brokenInvariant(*world); !broken.empty()) refuse(broken);
  return world;
}

Bytes wholeWords(Bytes bytes) {
  require(!bytes.empty() && bytes.size() % sizeof(capnp::word) == 0, "it is empty or cut off");
  return bytes;
}

Game readGame(const Rules& rules, Bytes state) try {
  const Decoded<schema::State> in(wholeWords(state));
  Game game{readSoundWorld(rules, *in)};
  require(in->getSlots().size() <= Slots::capacity, "it has too many slots");
  for (const auto slot : in->getSlots()) {
    const std::string name(viewOf(slot.getName()));
    if (const Refusal refusal = game.slots.checkName(name); !refusal.empty()) refuse(refusal);
    const Bytes bytes(slot.getState().begin(), slot.getState().size());
    try {
      const Decoded<schema::State> saved(wholeWords(bytes));
      require(saved->getSlots().size() == 0, "it has slots of its own");
      readSoundWorld(rules, *saved);
    } catch (const Error& error) {
      throw error.at("slot " + name);
    }
    game.slots.put(name, toBuffer(bytes));
  }
  return game;
} catch (const kj::Exception&) {
  refuse("its structure is damaged");
}

}  // namespace

Buffer writeState(const World& world, const Slots& slots) {
  // A message of one segment need not be copied into one first.
  constexpr unsigned usualWords = 4096;
  capnp::MallocMessageBuilder message(usualWords);
  auto out = message.initRoot<schema::State>();
  Transfer(world).state(out);
  if (!slots.saves().empty()) out.initSlots(slots.saves().size());
  for (unsigned index = 0; const auto& [name, save] : slots.saves())
    writeSlot(out.getSlots()[index++], name, save);
  return encodeCanonical(message);
}

std::unique_ptr<World> readSlot(const Rules& rules, Bytes state) {
  return readWorld(rules, *Decoded<schema::State>(state));
}

Game readSavedGame(const Rules& rules, Bytes state) try {
  return readGame(rules, state);
} catch (const Error& error) {
  refuse(
      fmt::format("not a saved colony: {}; use an intact save, with the config that it was "
                  "played with",
                  error.what()));
}

}  // namespace replay::colony
