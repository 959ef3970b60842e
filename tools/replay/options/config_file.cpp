#include "cli/options/config_file.h"

#include "cli/options/input.h"
#include "core/byte_order_mark.h"

namespace replay::cli {

std::string readConfigFile(const std::string& path) {
  std::string text = readWhole(path);
  if (withoutByteOrderMark(text).find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw Error(ErrorCode::BadInput, path,
                "the config is empty; for one with no overrides, write {} in it");
  }
  return text;
}

}  // namespace replay::cli
