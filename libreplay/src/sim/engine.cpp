#include "sim/engine.h"

#include "core/error_from.h"
#include "core/members.h"

namespace replay {

Engine engineOf(Model& model) {
  Engine engine;
  // A game may refuse a call that it does not know.
  errorFrom([&] {
    JsonDocument document;
    Members(document.parse(model.call(engineCall, "{}").value_or("{}")))
        .addIfSet("name", engine.name)
        .addIfSet("preload", engine.preload);
  });
  return engine;
}

std::string recordedEngineOf(const Header& header) {
  const auto found = header.metadata.find("engine");
  return found == header.metadata.end() ? "" : found->second;
}

Engines enginesIfDiffering(const Header& header, Model& model) {
  const std::string recorded = recordedEngineOf(header);
  const std::string own = recorded.empty() ? "" : engineOf(model).name;
  return own.empty() || own == recorded ? Engines() : Engines{recorded, own};
}

void noteEngine(Header& header, Model& model) {
  if (Engine engine = engineOf(model); !engine.name.empty())
    header.metadata["engine"] = std::move(engine.name);
}

}  // namespace replay
