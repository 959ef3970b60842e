#pragma once

// The functions that JavaScript gives the modules.

#include "replay/replay.h"

#define FROM_JS(module) extern "C" __attribute__((import_module(#module)))

// The game, from plugin.js. Its `game` is null, or 1 for a spare game.
namespace js_game {
#define GAME(name) FROM_JS(game) __attribute__((import_name(#name)))
GAME(describe) void gameDescribe(void* game, replay_info* info, replay_host* host);
GAME(start) void gameStart(void* game, uint64_t seed, const char* config, replay_host* host);
GAME(step) void gameStep(void* game, const replay_tick* tick, replay_host* host);
GAME(hash) uint64_t gameHash(void* game, replay_host* host);
GAME(view) void gameView(void* game, replay_host* host);
GAME(save) void gameSave(void* game, replay_host* host);
GAME(load) int gameLoad(void* game, const void* save, size_t size, replay_host* host);
GAME(createAi)
void* gameCreateAi(void* game, const char* source, const char* style, uint64_t seed,
                   replay_host* host);
GAME(propose) void gamePropose(void* ai, int64_t tick, replay_host* host);
GAME(drawPicture) void gameDrawPicture(void* game, replay_host* host);
GAME(call) void gameCall(void* game, const char* name, const char* arguments, replay_host* host);
/// Takes a recording's bytes, or a server's answer.
GAME(output) int gameOutput(void* context, const void* data, size_t size);
/// Gives the arguments for js_repack.
GAME(askToPack) void gameAskToPack(int compression, bool keepsRollbacks);
}  // namespace js_game

// Files, from files/descriptors.js. A call that fails returns the negative of an errno.
namespace js_files {
#define FILES(name) FROM_JS(files) __attribute__((import_name(#name)))
enum class OpenTo { Read, Write, Create };
struct FileStatus {
  uint64_t device;
  uint64_t inode;
  int64_t size;
  int64_t modifiedNanoseconds;
  int64_t links;
  int64_t isRegular;
};
/// A file that is created takes the mode of `model`, if there is such a file.
FILES(open) int fileOpen(const char* path, OpenTo purpose, const char* model);
FILES(duplicate) int fileDuplicate(int file);
FILES(close) int fileClose(int file);
/// An offset of -1 is for a file that cannot seek.
FILES(read) int fileRead(int file, void* data, size_t size, double offset);
FILES(write) int fileWrite(int file, const void* data, size_t size);
FILES(sync) int fileSync(int file);
/// It describes `file` if `path` is null.
FILES(status) int fileStatus(const char* path, int file, FileStatus* status);
FILES(rename) int fileRename(const char* from, const char* to, bool replaces);
FILES(remove) int fileRemove(const char* path);
FILES(checkWritable) int fileCheckWritable(const char* path);
/// Writes an absolute path with forward slashes and no links, and returns its length.
FILES(resolve) int fileResolve(const char* path, char* resolved, size_t room);
/// Writes the value of a variable of the environment, and returns its length.
FILES(variable) int variableValue(const char* name, char* value, size_t room);
}  // namespace js_files
