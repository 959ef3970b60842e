// The whole `replay` program with this game built in, so that it needs no --model.

#include <replay/command_line.h>

#include "lander.h"

int main(int count, char** arguments) {
  return replay::runCommandLine(count, arguments,
                                {{"lander", [] { return std::make_unique<Lander>(); }}});
}
