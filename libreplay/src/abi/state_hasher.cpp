#include "abi/state_hasher.h"

#include <xxhash.h>

namespace replay {

std::uint64_t StateHasher::operator()(const Schema& schema, Bytes state) {
  if (schema.encoding() == Schema::Encoding::Json)
    state = asBytes(canonical_(document_.parse(asText(state))));
  return XXH3_64bits(state.data(), state.size());
}

}  // namespace replay
