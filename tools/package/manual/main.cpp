#include <cstdio>
#include <sstream>

#include "cli/subcommand.h"
#include "manual.h"
#include "os/file.h"

namespace replay::manual {
namespace {

Topic topicOf(const cli::Subcommand& subcommand) {
  Topic topic{std::string(subcommand.name),
              std::string(subcommand.summary),
              {subcommand.examples.begin(), subcommand.examples.end()}};
  bool json = false;
  const auto action = subcommand.create();
  const cli::Arguments arguments = cli::argumentsOf(subcommand, *action, json);
  for (const cli::Option& option : arguments.options()) {
    Flag flag{{}, option.value, option.help, option.repeats, option.required};
    std::istringstream names(option.isPositional() ? "" : option.names);
    for (std::string name; std::getline(names, name, ',');) flag.names.push_back(name);
    (option.isPositional() ? topic.positionals : topic.options).push_back(std::move(flag));
  }
  return topic;
}

}  // namespace

bool Flag::takesPath() const {
  for (const char* word : {"FILE", "FOLDER", "PATH", "MODEL"}) {
    if (value.find(word) != std::string::npos) return true;
  }
  return false;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char each : text) {
    if (special.find(each) != std::string_view::npos) result += '\\';
    result += each;
  }
  return result;
}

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
