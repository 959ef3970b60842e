#include "sim/system_notes.h"

#include "os/system_facts.h"

namespace replay {

void noteSystem(Header& header, const void* gameCode) {
  const os::SystemFacts facts = os::systemFacts(gameCode);
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) header.metadata.try_emplace(key, value);
  };
  add("build.replay", REPLAY_VERSION);
  add("build.id", facts.buildId);
  add("build.compiler", facts.compiler);
  add("system.name", facts.name);
  add("system.release", facts.release);
  add("system.libc", facts.libc);
  add("processor.architecture", facts.architecture);
  add("processor.model", facts.processor);
  add("processor.features", facts.features);
}

}  // namespace replay
