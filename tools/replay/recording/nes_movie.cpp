#include "cli/recording/nes_movie.h"

#include "hosts/libretro/nes_movie.h"
#include "replay/error.h"

namespace replay::cli {

std::unique_ptr<RecordReader> fitMovie(std::unique_ptr<RecordReader> movie, const ModelInfo& model,
                                       const std::string& romPath, Console& console) {
  const auto warn = [&console](const std::string& message) { console.note(message); };
  try {
    if (!romPath.empty()) libretro::requireMoviesRom(*movie, romPath, warn);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Incompatible) throw;
    throw error.followedBy("; give --content that ROM, or pass --force-model to try anyway");
  }
  return libretro::playNesMovie(std::move(movie), model, warn);
}

}  // namespace replay::cli
