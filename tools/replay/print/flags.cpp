#include "cli/print/flags.h"

#include <initializer_list>
#include <utility>

#include "core/remedies.h"

namespace replay::cli {

std::string withFlags(std::string message) {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> flags = {
      {remedy::overwrite, "pass --force"},
      {remedy::chooseModel, "name that with --model"},
      {remedy::nameModel, "name the game with --model"},
      {remedy::forceModel, "pass --force-model"},
      {remedy::libretroModel, "write --model libretro:"},
      {remedy::addContent, "add --content FILE"},
      {remedy::giveContent, "give --content"},
      {remedy::raiseTimeout, "raise --timeout"},
      {remedy::raiseStartTimeout, "raise --start-timeout"},
      {remedy::reuseProcess, "pass --reuse-process"},
      {remedy::raiseBudget, "raise --budget"},
      {remedy::testTimeout, "--timeout"},
      {remedy::otherBuild, "the --against model"},
      {remedy::acceptRejections, "pass --accept-rejections"},
      {remedy::acceptDivergence, "pass --bless"},
      {remedy::allowLoss, "pass --allow-loss"},
      {remedy::mapping, "a --map file"},
      {remedy::writeCopy, "write a copy with -o"},
      {remedy::cutByTicks, "cut it with --from and --to"},
      {remedy::inputFormat, "--input-format"},
      {remedy::outputFormat, "--format"},
      {remedy::commandSchema, "--schema FILE.capnp:Struct"},
      {remedy::playAsScript, "play it with `record --script`"},
      {remedy::jsonResults, "`replay verify --json`"}};
  for (const auto& [phrase, flag] : flags) {
    for (std::size_t at = 0; (at = message.find(phrase, at)) != std::string::npos;
         at += flag.size()) {
      message.replace(at, phrase.size(), flag);
    }
  }
  return message;
}

}  // namespace replay::cli
