#pragma once

#include "replay/model.h"

namespace replay {

/// Loads a plug-in. Throws Error, naming what is wrong, if it is not a plug-in of this ABI
/// version. While a plug-in with global state is in use, further instances come from `elsewhere`.
ModelFactory pluginFactory(const std::string& path,
                           std::function<std::unique_ptr<Model>()> elsewhere);

}  // namespace replay
