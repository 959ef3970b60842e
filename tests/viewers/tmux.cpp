#include "tmux.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace replay::test {

Tmux::Tmux(const TempFolder& folder) : folder_(folder) {
  (*this)("-f /dev/null new-session -d -x 100 -y 30 env PS1='status $?> ' HISTFILE= bash --norc");
  await("status 0>");
}

Tmux::~Tmux() { shell(folder_, fmt::format("tmux -S '{}' kill-server", own_ / "socket")); }

std::string Tmux::operator()(const std::string& command) const {
  return mustRun(folder_, fmt::format("LC_ALL=C.UTF-8 tmux -S '{}' {}", own_ / "socket", command));
}

void Tmux::enter(const std::string& text) const {
  (*this)(
      fmt::format("send-keys -l -- \"$(<'{}')\" \\; send-keys Enter", own_.write("text", text)));
}

std::string Tmux::await(const std::string& pattern) const {
  std::string seen;
  eventually([&] { return testing::Value(seen = screen(), testing::ContainsRegex(pattern)); },
             [&] { return fmt::format("no \"{}\" on the screen:\n{}", pattern, seen); });
  return seen;
}

}  // namespace replay::test
