#pragma once

// Finds where fields of the state are in this process's memory. A described state says so itself.
// Any other state is searched for.

#include "replay/model.h"
#include "trace/field_place.h"

namespace replay {

struct LocatedFields {
  std::vector<FieldPlace> places;   ///< In the order of the paths. None is listed twice.
  std::vector<std::string> limits;  ///< Sentences that say which fields have no place, and why.
};

/// Locates fields around one tick, which may create, move or remove their objects. It never changes
/// the game, and whatever goes wrong becomes a limit.
class FieldLocator {
 public:
  /// Borrows `model`, which runs in this process and stands just before the tick. The paths are as
  /// FieldDifference spells them. `play` plays the tick, and is called only in throw-away copies of
  /// the process. If it is empty, the game has not started, and nothing is located before.
  FieldLocator(Model& model, std::vector<std::string> paths, std::function<void()> play);
  ~FieldLocator();

  /// The places of the fields that exist before the tick.
  [[nodiscard]] const LocatedFields& before() const;
  /// Call this once the tick has been played. It gives the places from before and from after.
  [[nodiscard]] LocatedFields after();

  /// For a caller that needs after() before the tick: a copy of the process plays it, and returns
  /// what `describe` makes of after(), up to 64 KiB. The result is empty if there can be no copy,
  /// or if the tick fails. The addresses of new objects hold only if nothing is allocated or freed
  /// from the return of this call to the tick, so keep the result and `describe` until then.
  [[nodiscard]] std::string foresee(
      const std::function<std::string(const LocatedFields&)>& describe);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace replay
