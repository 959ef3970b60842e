#pragma once

#include "convert/format.h"

namespace replay {

/// BizHawk movies.
Format bk2Format();

}  // namespace replay
