#pragma once

// Attachments that say how a replay was made, and nothing about the game. diff() ignores them.

#include <string_view>

namespace replay::bookkeeping {

/// At the last tick of a game that only AIs played. See suite/recipe.h.
constexpr std::string_view recipe = "replay/recipe";
/// At the end of a replay whose rejections a bless has changed. See verify/rejected_share.h.
constexpr std::string_view rejections = "replay/rejections";

inline bool isBookkeeping(std::string_view attachmentName) {
  return attachmentName == recipe || attachmentName == rejections ||
         attachmentName.ends_with(".spelling");
}

}  // namespace replay::bookkeeping
