#pragma once

// Each is listed in main.cpp.

#include "bench/harness.h"

namespace replay::bench {

void containerSpeed(const Setting& setting);
void jsonCommands(const Setting& setting);
void jsonStates(const Setting& setting);
void textSpeed(const Setting& setting);
void scaling(const Setting& setting);
void resimulation(const Setting& setting);
void largeState(const Setting& setting);
void historyOfPacked(const Setting& setting);
void exactFields(const Setting& setting);
void describedState(const Setting& setting);
void rollbackRecording(const Setting& setting);
void oneField(const Setting& setting);
void plantedBugs(const Setting& setting);
void checks(const Setting& setting);
void passingWithBaseline(const Setting& setting);
void suiteGrowth(const Setting& setting);
void peerFiles(const Setting& setting);
void refereeQueue(const Setting& setting);
void bulk(const Setting& setting);
void cardGame(const Setting& setting);
void colonySpeed(const Setting& setting);
void foreignFormats(const Setting& setting);
void engines(const Setting& setting);
void hostedGames(const Setting& setting);
void bindings(const Setting& setting);
void luaStates(const Setting& setting);
void jsStates(const Setting& setting);
void reportPage(const Setting& setting);

/// Runs a script of this folder, with its own `arguments`, and reports the figures that it prints.
void reportFiguresOfPython(const Setting& setting, const std::string& script,
                           const std::string& arguments = "");

}  // namespace replay::bench
