#include "suite/checkout.h"

#include "os/paths.h"

namespace replay {

std::string checkoutAround(const std::string& folder) {
  for (std::string top = os::followLinks(folder);; top = os::folderOf(top)) {
    if (os::exists(os::joinPath(top, ".git"))) return top;
    if (top == os::folderOf(top)) return folder;
  }
}

std::optional<std::string> pathInCheckout(const std::string& path, const std::string& top) {
  if (path.empty() || !os::isWithin(path, top) || os::isWithin(path, os::joinPath(top, ".git")))
    return std::nullopt;
  return os::relativePath(os::followLinks(path), os::followLinks(top));
}

}  // namespace replay
