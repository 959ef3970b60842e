#pragma once

#include "convert/text_lines.h"

namespace replay::lmp {

/// Returns the `port` and the `commandLine` that a demo's footer names, if it names them.
Metadata describeFooter(Bytes footer);
/// A footer that names only those.
Buffer footerOf(std::string_view port, std::string_view commandLine);

}  // namespace replay::lmp
