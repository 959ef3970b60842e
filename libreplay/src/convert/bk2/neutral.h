#pragma once

#include "convert/bk2/frame.h"

namespace replay::bk2 {

/// Returns the values of a frame in which nothing is touched, in the form that Controls::decode()
/// gives. A movie does not say where its axes rest, so an axis that is not known by platform and
/// name takes its value from `usual`.
std::vector<std::int32_t> neutralValuesOf(std::string_view platform, const Controls& controls,
                                          const FrameLine& usual);

}  // namespace replay::bk2
