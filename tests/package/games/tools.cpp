#include <replay/command_line.h>

int main(int count, char** arguments) { return replay::runCommandLine(count, arguments, {}); }
