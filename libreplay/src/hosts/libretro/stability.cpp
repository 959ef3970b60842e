#include <fmt/format.h>

#include "hosts/libretro/emulator.h"
#include "replay/error.h"

namespace replay::libretro {

void requireStableHashes(Model& started, const ModelFactory& factory, const std::string& config) {
  constexpr Tick framesChecked{60};
  if (!started.view().value_or(Buffer()).empty()) return;
  StepOutput output;
  const std::unique_ptr<Model> first = factory.create();
  first->start(0, config);
  first->step({Tick{0}}, output);
  // Some cores show their RAM only once they have run.
  if (first->view()) return;

  const std::unique_ptr<Model> second = factory.create();
  second->start(0, config);
  for (Tick tick; tick < framesChecked; ++tick) {
    second->step({tick}, output);
    if (first->hash() != second->hash()) {
      throw Error(
          ErrorCode::Unsupported, factory.name,
          fmt::format("the core shows no RAM, and its save states differ between two "
                      "identical runs at tick {}, so nothing can be hashed; use another core",
                      tick.value));
    }
    // Different runs take keyframes at different ticks, so saving must not change the state either.
    static_cast<void>(second->save());
    first->step({tick + 1}, output);
  }
}

}  // namespace replay::libretro
