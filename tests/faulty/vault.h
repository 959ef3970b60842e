#pragma once

// The vault: guards are hired, moved and fired, and are paid in every hundredth tick.

#include "replay/model.h"

namespace replay::vault {

enum class Fault {
  None,
  Unsaved,       ///< The bonus that a hire earns by payday is neither saved nor hashed.
  AddressOrder,  ///< Guards are paid in the order of their addresses.
  Clock,         ///< `pull` reads the time.
  CoarseClock,   ///< `pull` reads the time in whole seconds.
  Salted,        ///< `pull` reads a number that each program draws as it starts.
  Leftover,      ///< start() does not reset the bonus.
  StaleCache,    ///< load() keeps the sum of the wages.
  OffByOne,      ///< Firing costs 11, not 10.
  Rounding,      ///< Cutting a wire leaves the heat one float higher.
  Strict,        ///< Wages over 40 are rejected.
  Crash,         ///< Cutting the black wire with two guards or more.
  Hang,          ///< The same.
  Throw,         ///< The same.
  LateCrash,     ///< OffByOne and Crash.
  /// An invariant breaks on: wheel 3 dialed to 7; 100 ticks or more later, the green wire cut;
  /// 100 more later, a pull with negative force.
  Lock,
  TwoLocks,          ///< Lock, and another invariant breaks on firing a guard who is not there.
  UnsavedLock,       ///< Lock, and a save forgets that the wheel was dialed.
  SourceIds,         ///< Deterministic, but it goes by the ids of sources and not by their names.
  UnhashedHeat,      ///< The heat is saved, but not hashed.
  UnhashedRounding,  ///< UnhashedHeat and Rounding.
  Modded,            ///< It reports content.
  Healing,           ///< It has a coin too many from tick 120 to 123.
  HealingStrict,     ///< Healing and Strict.
  SlowStart,         ///< start() takes 30 ms.
  Picky,             ///< It rejects commands in nine ticks out of ten.
  Parts,             ///< Sound, and it hashes its treasury and its staff apart.
  PartsOffByOne,     ///< Parts and OffByOne.
  ViewOnly,          ///< Sound, with a view and no save.
  Inexact,           ///< Unsaved, and it says that its load is inexact.
  SlowTick,          ///< A command in tick 5 takes 3.5 seconds, and breaks an invariant.
  HangInSave,
  NoSave,
  Single,  ///< It aborts if two instances live at once.
};

std::unique_ptr<Model> createVault(Fault fault);
/// The sound game behind the schemas NextCommand and NextState.
std::unique_ptr<Model> createNextVault();

}  // namespace replay::vault
