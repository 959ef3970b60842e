#include "mishaps.h"
#include "replay/command_line.h"

int main(int argc, char** argv) { return replay::runCommandLine(argc, argv, {mishaps::factory()}); }
