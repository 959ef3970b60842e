#pragma once

// Phrases for the remedies that depend on how the library is called. Library messages use these
// exact words, and the `replay` program replaces each with the flag that does it.

namespace replay::remedy {

constexpr const char* overwrite = "allow overwriting";
constexpr const char* chooseModel = "play it on that model";
constexpr const char* nameModel = "say which model plays it";
constexpr const char* forceModel = "set forceModel";
constexpr const char* libretroModel = "name it as the model libretro:";
constexpr const char* addContent = "name the ROM as the model's content";
constexpr const char* giveContent = "set the model's content to";
constexpr const char* raiseTimeout = "raise the model's timeout";
constexpr const char* raiseStartTimeout = "raise the model's time to start";
constexpr const char* reuseProcess = "let one process play many replays";
constexpr const char* raiseBudget = "raise the search's budget";
constexpr const char* testTimeout = "the test's time limit";
constexpr const char* otherBuild = "the build that it is compared with";
constexpr const char* acceptRejections = "set acceptRejections";
constexpr const char* acceptDivergence = "set acceptDivergence";
constexpr const char* allowLoss = "set allowLoss";
constexpr const char* mapping = "the mapping of names";
constexpr const char* writeCopy = "write the result to another file";
constexpr const char* cutByTicks = "cut it by tick numbers";
constexpr const char* inputFormat = "ReadOptions::format";
constexpr const char* outputFormat = "WriteOptions::format";
constexpr const char* commandSchema = "ReadOptions::commandSchema";
constexpr const char* playAsScript = "use it as the script of a new recording";
constexpr const char* jsonResults = "a verification's JSON results";

}  // namespace replay::remedy
