#include "cli/print/remedies.h"

#include "core/remedy_table.h"

namespace replay::cli {

std::string_view flagsFor(Remedy remedy) {
  static constexpr RemedyTable flags = {
      {Remedy::Overwrite, "pass --force"},
      {Remedy::UseRecordedModel, "name that with --model"},
      {Remedy::NameModel, "name the game with --model"},
      {Remedy::ForceModel, "pass --force-model"},
      {Remedy::NameLibretroCore, "write --model libretro:"},
      {Remedy::AddContent, "add --content FILE"},
      {Remedy::SetContent, "give --content"},
      {Remedy::RaiseTimeout, "raise --timeout"},
      {Remedy::RaiseStartTimeout, "raise --start-timeout"},
      {Remedy::RaiseBudget, "raise --budget"},
      {Remedy::RaiseMaxExpansion, "raise --max-expansion"},
      {Remedy::ReuseProcess, "pass --reuse-process"},
      {Remedy::AcceptRejections, "pass --accept-rejections"},
      {Remedy::AcceptDivergence, "pass --bless"},
      {Remedy::AllowLoss, "pass --allow-loss"},
      {Remedy::WriteCopy, "write a copy with -o"},
      {Remedy::CutByTicks, "cut it with --from and --to"},
      {Remedy::SetTicks, "give --ticks"},
      {Remedy::CopyEarlier, "use --resume in place of --start"},
      {Remedy::RecordWithoutAi, "leave out --ai, and give it commands with --script"},
      {Remedy::PlayWithoutAi, "leave out --demo and --ai"},
      {Remedy::PlayAsScript, "play it with `record --script`"},
      {Remedy::AddImportFolder, "name the folder that it is below with -I FOLDER"},
      {Remedy::SetUp, "--seed, --config and --workers"},
      {Remedy::AiCount, "--ai"},
      {Remedy::AiStyle, "--ai-style"},
      {Remedy::Peer, "--peer"},
      {Remedy::KeepLast, "--keep-last"},
      {Remedy::History, "--history"},
      {Remedy::KeepPaths, "pass --keep-paths"},
      {Remedy::NameOtherBuild, "name the build that recorded it with --against"},
      {Remedy::NameField, "name a field with --field"},
      {Remedy::NameTick, "name a tick with --at"},
      {Remedy::AsPlayed, "--as-played"},
      {Remedy::Mispredict, "--mispredict"},
      {Remedy::TestTimeout, "--timeout"},
      {Remedy::OtherBuild, "the --against model"},
      {Remedy::OtherBuildSetting, "--against"},
      {Remedy::Suite, "--suite"},
      {Remedy::NoSuite, "--no-suite"},
      {Remedy::Mapping, "a --map file"},
      {Remedy::InputFormat, "--input-format"},
      {Remedy::OutputFormat, "--format"},
      {Remedy::CommandSchema, "--schema FILE.capnp:Struct"},
      {Remedy::JsonResults, "`replay verify --json`"},
  };
  return flags[remedy];
}

}  // namespace replay::cli
