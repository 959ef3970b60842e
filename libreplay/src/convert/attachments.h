#pragma once

// Attachments carry what an export needs besides the commands: the spelling of a game's file, and
// the parts of it that mean nothing to us.

#include <algorithm>

#include "replay/records.h"

namespace replay {

/// Null if there is none.
inline const Buffer* findAttachment(std::span<const Attachment> attachments,
                                    std::string_view name) {
  const auto found = std::ranges::find(attachments, name, &Attachment::name);
  return found == attachments.end() ? nullptr : &found->data;
}

inline std::optional<std::string_view> findText(std::span<const Attachment> attachments,
                                                std::string_view name) {
  const Buffer* data = findAttachment(attachments, name);
  return data == nullptr ? std::nullopt : std::optional(asText(*data));
}

inline Attachment textAttachment(std::string_view name, std::string_view text) {
  return {std::string(name), toBuffer(asBytes(text))};
}

/// The name of an ending's attachment that is true only while the replay ends just before `end`.
inline std::string nameAtEnd(std::string_view name, Tick end) {
  return std::string(name) + '@' + std::to_string(end.value);
}

/// The attachment's name without what nameAtEnd() adds.
inline std::string_view baseNameOf(const Attachment& attachment) {
  return std::string_view(attachment.name).substr(0, attachment.name.find('@'));
}

}  // namespace replay
