#include "container/digest.h"

#include <xxhash.h>

#include "core/hash_bytes.h"

namespace replay {

void Digest::add(Bytes bytes) { value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_); }

void Digest::add(std::uint64_t number) { add(Bytes(hashBytes(number))); }

}  // namespace replay
