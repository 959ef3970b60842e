#pragma once

#include <algorithm>

#include "replay/diff.h"

namespace replay {

/// Why the command at that position was rejected; null if it was accepted.
inline const std::string* rejectionOf(const TickRecord& record, std::size_t command) {
  const auto found = std::ranges::lower_bound(record.rejections, command, {}, &Rejection::command);
  return found != record.rejections.end() && found->command == command ? &found->reason : nullptr;
}

/// A command that outlives its tick's record.
struct KeptCommand {
  Tick tick;
  std::string source;
  Buffer payload;
  std::optional<std::string> rejection;

  /// Reuses its memory.
  void assign(const TickRecord& record, std::size_t position,
              std::span<const std::string> sources) {
    const Command& command = record.commands[position];
    tick = record.tick;
    source = sources[command.source];
    payload.assign(command.payload.begin(), command.payload.end());
    const std::string* reason = rejectionOf(record, position);
    rejection = reason != nullptr ? std::optional(*reason) : std::nullopt;
  }
  [[nodiscard]] ShownCommand shown(const Schema& schema) const {
    return {tick, source, schema.toJson(payload), rejection};
  }
};

inline ShownCommand showCommand(const TickRecord& record, std::size_t position,
                                std::span<const std::string> sources, const Schema& schema) {
  KeptCommand command;
  command.assign(record, position, sources);
  return command.shown(schema);
}

}  // namespace replay
