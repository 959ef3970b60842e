#include "verify/versions.h"

namespace replay {

ModelFactory notingVersion(ModelFactory game, Versions& versions,
                           const std::function<void()>& onKnown) {
  game.create = [create = game.create, &versions, onKnown] {
    auto model = create();
    if (versions.model) return model;
    versions.model = model->info().version;
    if (onKnown) onKnown();
    return model;
  };
  return game;
}

Build notingVersion(const Build& build, Versions& versions, const std::function<void()>& onKnown) {
  return {notingVersion(build.model, versions, onKnown),
          notingVersion(build.inNewProcess, versions, onKnown)};
}

}  // namespace replay
