#pragma once

#include <map>

#include "replay/stream.h"

namespace replay {

struct KindUse {
  std::uint64_t accepted = 0;
  std::uint64_t rejected = 0;
};

using Coverage = std::map<std::string, KindUse, std::less<>>;

/// How often the recording has each kind of command. Those of `current` that it lacks are zero.
Coverage coverageOf(RecordReader& reader, const Schema& current);

}  // namespace replay
