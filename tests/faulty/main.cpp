// The `replay` program with the vault built in: once sound, and once for each fault.

#include <cstdlib>
#include <filesystem>

#include "../../tools/bench/large_game.h"
#include "replay/command_line.h"
#include "vault.h"

int main(int argc, char** argv) {
  // A game's main() may do things of its own first.
  if (const char* folder = std::getenv("VAULT_ASSETS"); folder != nullptr)
    std::filesystem::current_path(folder);
  if (const char* lock = std::getenv("VAULT_LOCK");
      lock != nullptr && !std::filesystem::create_directory(lock))
    return 9;

  using replay::vault::Fault;
  std::vector<replay::ModelFactory> models;
  const auto add = [&](const char* name, Fault fault) {
    models.push_back({name, [fault] { return createVault(fault); }, fault != Fault::Single});
  };
  add("vault", Fault::None);
  add("unsaved", Fault::Unsaved);
  add("address-order", Fault::AddressOrder);
  add("clock", Fault::Clock);
  add("coarse-clock", Fault::CoarseClock);
  add("salted", Fault::Salted);
  add("leftover", Fault::Leftover);
  add("stale-cache", Fault::StaleCache);
  add("off-by-one", Fault::OffByOne);
  add("rounding", Fault::Rounding);
  add("strict", Fault::Strict);
  add("crash", Fault::Crash);
  add("hang", Fault::Hang);
  add("throw", Fault::Throw);
  add("late-crash", Fault::LateCrash);
  add("lock", Fault::Lock);
  add("two-locks", Fault::TwoLocks);
  add("unsaved-lock", Fault::UnsavedLock);
  add("source-ids", Fault::SourceIds);
  add("unhashed-heat", Fault::UnhashedHeat);
  add("unhashed-rounding", Fault::UnhashedRounding);
  add("modded", Fault::Modded);
  add("healing", Fault::Healing);
  add("healing-strict", Fault::HealingStrict);
  add("slow-start", Fault::SlowStart);
  add("picky", Fault::Picky);
  add("parts", Fault::Parts);
  add("parts-off-by-one", Fault::PartsOffByOne);
  add("view-only", Fault::ViewOnly);
  add("inexact", Fault::Inexact);
  add("slow-tick", Fault::SlowTick);
  add("hang-in-save", Fault::HangInSave);
  add("no-save", Fault::NoSave);
  add("single", Fault::Single);
  models.push_back({"next", replay::vault::createNextVault});
  models.push_back(replay::bench::largeGame());
  return replay::runCommandLine(argc, argv, models);
}
