#include <fmt/format.h>

#include "bench/topics.h"

namespace replay::bench {

void reportPage(const Setting& setting) {
  reportFiguresOfPython(setting, "report_page.py",
                        fmt::format("'{}' {}", setting.program, setting.quick ? "quick" : "full"));
}

}  // namespace replay::bench
