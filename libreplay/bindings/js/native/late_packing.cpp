// A recorder's module has no code to read its journal back, which would nearly double it. These
// take the place of the library's functions there, and leave the packing to packer.wasm.

#include "container/repack.h"
#include "imports.h"
#include "os/live_file.h"

namespace replay {

bool os::LiveFile::replace(const Rewrite& rewrite) {
  if (isRegularFile(file_)) rewrite(nullptr, nullptr);
  return false;
}

void repack(std::unique_ptr<Input>, std::unique_ptr<Output>, Compression compression,
            bool keepsRollbacks) {
  js_game::gameAskToPack(static_cast<int>(compression), keepsRollbacks);
}

}  // namespace replay
