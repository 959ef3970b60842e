#pragma once

#include "core/json_writer.h"
#include "replay/records.h"

namespace replay::cli {

/// Where a state that is shown came from.
struct Origin {
  enum class Kind {
    Game,  ///< The game played to it from the start.
    Seek,  ///< The game played to it from a save in the file.
    File,  ///< It was read from a keyframe or from history.
  };

  Kind kind = Kind::File;
  std::optional<Tick> firstDivergentTick;

  /// Such as `played by the game from the start`.
  [[nodiscard]] std::string describe() const;
  /// Adds the member `origin` and, if there is one, `firstDivergentTick`.
  void write(JsonWriter& out) const;

  friend bool operator==(const Origin&, const Origin&) = default;
};

}  // namespace replay::cli
