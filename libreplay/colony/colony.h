#pragma once

// The bundled game. docs/colony.md has its rules, and formats/colony.capnp its commands and state.

#include <memory>

#include "gameplay/log.h"
#include "replay/model.h"

namespace replay::colony {

/// Its models share `log`, which must bear as many threads as run them.
ModelFactory factory(std::shared_ptr<gameplay::Log> log = std::make_shared<gameplay::Log>());

}  // namespace replay::colony
