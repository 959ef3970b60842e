#pragma once

#include "cli/context.h"

namespace replay::cli {

/// Where a page goes.
struct PageFile {
  std::string path;  ///< `-` is standard output.
  bool overwrites = false;
  /// False for a page that is part of another, and so prints no results.
  bool announces = true;

  /// `input` and `headline` are for the line that announces it.
  void write(Context& context, const std::string& html, const std::string& input,
             const std::string& headline) const;
};

}  // namespace replay::cli
