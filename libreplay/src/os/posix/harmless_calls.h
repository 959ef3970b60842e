#pragma once

namespace replay::os {

/// From now on, this process changes no file by its name, and starts no program and no connection.
/// A file that it opens for writing is an empty one in memory, and a call such as rename() only
/// seems to succeed. This is no defence against hostile code, and does nothing where the system
/// allows no filter of calls. It allocates nothing.
void makeCallsHarmless();

}  // namespace replay::os
