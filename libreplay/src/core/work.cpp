#include "core/work.h"

#include <fmt/format.h>

namespace replay::work {

void refuse(std::string_view what) {
  throw Error(ErrorCode::Limit,
              fmt::format("{} would take more time or memory than a file of its size may; if you "
                          "trust the file, ",
                          what) +
                  Message(Remedy::RaiseMaxExpansion) +
                  fmt::format(", which is {} by default", defaultMaxExpansion));
}

bool isRefusal(const Error& error) {
  return std::ranges::count(error.problem().cause.remedies, Remedy::RaiseMaxExpansion,
                            &Message::Mention::remedy) > 0;
}

}  // namespace replay::work
