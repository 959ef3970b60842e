#pragma once

// Attachments that say how a replay was made, and nothing about the game. diff() ignores them.

#include <string_view>

namespace replay::bookkeeping {

/// At the last tick of a game that only AIs played. See record/recipe.h.
constexpr std::string_view recipe = "replay/recipe";
/// At the end of a replay whose rejections a bless has changed. See verify/rejected_share.h.
constexpr std::string_view rejections = "replay/rejections";
/// At the end of a replay whose game failed. See container/crash_record.h.
constexpr std::string_view crash = "replay/crash";
constexpr std::string_view survivedCrash = "replay/survived-crash";

inline bool isCrash(std::string_view attachmentName) {
  return attachmentName == crash || attachmentName == survivedCrash;
}

/// Whether it holds a part of a file in a game's own format, which has its one place in that file.
inline bool belongsToFormat(std::string_view attachmentName) {
  const std::string_view start = attachmentName.substr(0, attachmentName.find('/') + 1);
  return start == "lmp/" || start == "fm2/" || start == "bk2/" || start == "w3g/" ||
         start == "0ad/";
}

inline bool isSpelling(std::string_view attachmentName) {
  return attachmentName.ends_with(".spelling");
}

/// Whether we made it, and so may drop it. A user may name an attachment as a spelling too.
inline bool isBookkeeping(std::string_view attachmentName) {
  return attachmentName == recipe || attachmentName == rejections || isCrash(attachmentName) ||
         (isSpelling(attachmentName) && belongsToFormat(attachmentName));
}

}  // namespace replay::bookkeeping
