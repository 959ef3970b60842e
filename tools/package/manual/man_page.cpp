#include <fmt/format.h>

#include "core/text.h"
#include "manual.h"

namespace replay::manual {
namespace {

constexpr std::string_view opening = R"(.TH REPLAY 1 "" "replay )" REPLAY_VERSION R"("
.SH NAME
replay \- record, compare, cut, convert and re\-simulate replays of deterministic games
.SH SYNOPSIS
.B replay
.I SUBCOMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
A replay holds a game's seed, its commands tick by tick, and hashes and keyframes of its state.
Results go to standard output, and diagnostics to standard error.
A file named \- is standard input or output, and a folder stands for the replays below it.
.PP
A replay never chooses code to run.
The value of
.B \-\-model
does: a built\-in name, the path of a plug\-in,
.BI exec: COMMAND
for a game that speaks the line protocol,
.BI node: FILE ,
.BI chromium: FILE
or
.BI firefox: FILE
for one in JavaScript, or
.BI libretro: CORE
with
.B \-\-content
for an emulator.
.SH SUBCOMMANDS
)";

constexpr std::string_view closing = R"(.SH EXIT STATUS
.TP
.B 0
Fine, or equal.
.TP
.B 1
A check failed, or the inputs differ.
.TP
.B 2
Trouble: usage, an unreadable or damaged file, a missing model, nothing to check.
.TP
.B 3
Done, but data was lost or the input was incomplete.
.SH ENVIRONMENT
.TP
.B LIBRETRO_DIRECTORY
Where to look first for a libretro core.
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The manual and the example games in
.IR share/doc/replay ,
below the prefix that the program is installed in.
)";

/// Plain hyphens and quotes would be typeset, and could then not be pasted into a shell.
std::string roff(std::string_view text) {
  std::string result(text);
  for (const auto& [plain, escape] :
       {std::pair("\\", "\\e"), {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}})
    replaceAll(result, plain, escape);
  return "\\&" + result;
}

std::string entryFor(const cli::Option& flag) {
  std::string names = flag.isPositional() ? "" : flag.names;
  replaceAll(names, ",", ", ");
  return fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}{}\n", roff(names), names.empty() ? "" : " ",
                     roff(flag.value), roff(flag.help),
                     flag.required && !names.empty() ? " (required)" : "");
}

}  // namespace

std::string manPage(const Topics& topics) {
  std::string page(opening);
  for (const Topic& topic : topics) {
    page += fmt::format(".SS replay {}", topic.name);
    for (const cli::Option& flag : topic.positionals) {
      page += " " + roff(flag.value) + (flag.repeats ? "..." : "");
    }
    page += "\n" + roff(topic.summary) + ".\n";
    for (const cli::Option& flag : topic.positionals) page += entryFor(flag);
    for (const cli::Option& flag : topic.options) page += entryFor(flag);
    page += ".PP\n.EX\n";
    for (const auto& example : topic.examples)
      page += roff(fmt::format("replay {}", example)) + "\n";
    page += ".EE\n";
  }
  return page.append(closing);
}

}  // namespace replay::manual
