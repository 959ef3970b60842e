#pragma once

#include "convert/format.h"

namespace replay {

/// Our own format.
Format rplyFormat();

}  // namespace replay
