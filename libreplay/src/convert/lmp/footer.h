#pragma once

#include "convert/text_lines.h"

namespace replay::lmp {

/// Returns the `port` and the `commandLine` that a demo's footer names, if it names them.
Metadata describeFooter(Bytes footer);

}  // namespace replay::lmp
