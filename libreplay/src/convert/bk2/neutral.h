#pragma once

#include "convert/bk2/frame.h"

namespace replay::bk2 {

/// The values of a frame in which nothing is touched, as Controls::decode() gives them. A movie
/// does not say where its axes rest. For those that are not known by platform and name, the
/// values of `usual` are taken.
std::vector<std::int32_t> neutralValuesOf(std::string_view platform, const Controls& controls,
                                          const FrameLine& usual);

}  // namespace replay::bk2
