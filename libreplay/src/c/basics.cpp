// The calls that need no handle and no game.

#include <array>

#include "abi/state_hasher.h"
#include "abi/translation.h"
#include "calls.h"
#include "core/text.h"

using namespace replay;

namespace {

// Not a string: MinGW-w64 frees a thread's variables before it runs their destructors.
thread_local std::array<char, 8192> lastError{};

std::string_view optionFor(Remedy remedy) {
  if (remedy == Remedy::Overwrite) return "set the option `overwrite`";
  if (remedy == Remedy::ForceModel) return "let the `replay` program force the model";
  if (remedy == Remedy::RaiseMaxExpansion) return "raise the option `max_expansion`";
  if (remedy == Remedy::InputFormat) return "the reader's format";
  if (remedy == Remedy::CommandSchema) return "the reader's command_schema";
  return {};
}

}  // namespace

std::string c::forCaller(const Message& message) { return message.reworded(optionFor).text; }

void c::setLastError(const Message& error) {
  const std::string message = forCaller(error);
  lastError.at(startOf(message, lastError.size() - 1).copy(lastError.data(), lastError.size())) = 0;
}

const char* replay_last_error() { return lastError.data(); }

uint32_t replay_abi_version() { return REPLAY_ABI_VERSION; }

const char* replay_declarations() {
  return
#include "declarations.inc"
      ;
}

int replay_hash_json(const char* json, size_t size, uint64_t* hash) {
  return c::attempt(-1,
                    [&] { return replay_hash_state("json", &c::given(json, "json"), size, hash); });
}

int replay_hash_state(const char* schema, const void* state, size_t size, uint64_t* hash) {
  return c::attempt([&] {
    c::given(hash, "hash") =
        StateHasher()(schemaFrom("schema", textOf(schema)), bytesOf(state, size));
  });
}
