#include <cstdio>

#include "manual.h"
#include "os/file.h"

namespace replay::manual {
namespace {

Topic topicOf(const cli::Subcommand& subcommand) {
  Topic topic{subcommand};
  bool json = false;
  const auto action = subcommand.create();
  const cli::Arguments arguments = cli::argumentsOf(subcommand, *action, json);
  for (const cli::Option& option : arguments.options())
    (option.isPositional() ? topic.positionals : topic.options).push_back(option);
  return topic;
}

}  // namespace

}  // namespace replay::manual

int main(int count, char** paths) try {
  using namespace replay::manual;
  if (count != 5) throw std::invalid_argument("usage: write-manual MAN BASH ZSH FISH");
  Topics topics;
  for (const auto& subcommand : replay::cli::allSubcommands())
    topics.push_back(topicOf(subcommand));
  replay::os::writeFile(paths[1], manPage(topics));
  replay::os::writeFile(paths[2], bashCompletion(topics));
  replay::os::writeFile(paths[3], zshCompletion(topics));
  replay::os::writeFile(paths[4], fishCompletion(topics));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
