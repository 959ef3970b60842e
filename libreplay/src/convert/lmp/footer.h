#pragma once

#include "convert/text_lines.h"

namespace replay::lmp {

/// The `port` and the `commandLine` that a demo's footer names, where it does.
Metadata describeFooter(Bytes footer);

}  // namespace replay::lmp
