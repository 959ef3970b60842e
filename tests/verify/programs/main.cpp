#include "planted.h"
#include "replay/command_line.h"

int main(int argc, char** argv) {
  using replay::test::Plant;
  return replay::runCommandLine(
      argc, argv, {{"planted", [] { return plantedGame(Plant::fromEnvironment()); }}});
}
