#include "cli/context.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/print/crash.h"

namespace replay::cli {

const ModelFactory* Context::builtIn(std::string_view name) const {
  const auto found = std::ranges::find(builtInModels, name, &ModelFactory::name);
  return found == builtInModels.end() ? nullptr : &*found;
}

Exit Context::onInput(const std::string& file, const std::function<Exit()>& work) {
  Exit status = Exit::Fine;
  const std::optional<Error> error = errorFrom([&] { status = work(); });
  return error ? fail(file, *error) : status;
}

Exit Context::fail(const std::string& file, const Error& error) {
  console.error(messageWithPlace(error));
  if (json)
    console.json(
        [&](Members& members) { members.add("file", file).add("error", error.message()); });
  return exitFor(error.code());
}

Exit Context::noteIfIncomplete(const std::string& file, bool complete) {
  if (complete) return Exit::Fine;
  console.note(file + ": it is incomplete: the end is cut off, so only its whole ticks were read");
  return Exit::Lossy;
}

Exit Context::noteLosses(const std::string& file, const Ending& ending) {
  Exit status = noteIfIncomplete(file, ending.complete);
  for (const UnknownBlock& block : ending.unknownBlocks) {
    if (block.safeToCopy) continue;
    console.note(fmt::format("{}: dropped a block of type {}, which only a newer version can copy",
                             file, block.type));
    status = Exit::Lossy;
  }
  return status;
}

}  // namespace replay::cli
