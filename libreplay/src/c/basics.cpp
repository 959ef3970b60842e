// The calls that need no handle and no game.

#include "abi/state_hasher.h"
#include "abi/translation.h"
#include "calls.h"

using namespace replay;

const char* replay_last_error() { return c::lastError.c_str(); }

uint32_t replay_abi_version() { return REPLAY_ABI_VERSION; }

int replay_hash_json(const char* json, size_t size, uint64_t* hash) {
  return c::attempt([&] {
    c::given(hash, "hash") = StateHasher()(Schema::json(), bytesOf(&c::given(json, "json"), size));
  });
}
