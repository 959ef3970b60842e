#pragma once

// Emulators as models. Each instance is a worker process, which speaks the line protocol.

#include <chrono>

#include "hosts/process_model.h"

namespace replay::libretro {

/// How the names of these models begin, as in "libretro:nestopia".
constexpr std::string_view prefix = "libretro:";
/// A worker's first argument. The core's path, the content's path and the config follow.
constexpr std::string_view workerFlag = "--libretro-worker";

/// `core` is a path, or a name such as "nestopia". Throws Error (BadInput) if there is none.
std::string findCore(const std::string& core);

/// `program` is run as the worker. `options` gives its time limits.
ModelFactory factory(const std::string& core, const std::string& contentPath,
                     const std::string& program, ProcessOptions options);

/// Makes this process a worker, until its input ends. Its game can be started only once, with
/// `config`.
void serveEmulator(const std::string& corePath, const std::string& contentPath,
                   const std::string& config);

/// "sha256:" and the digest in hex.
std::string fingerprintOf(Bytes content);

/// If a core exposes no RAM, its save state is hashed, and that may not be deterministic. This
/// plays the first second of such a core in two new instances, and throws Error (Unsupported) if
/// their states differ. `started` is an instance of `factory` that has just been started with
/// `config`; it is not changed.
void requireStableHashes(Model& started, const ModelFactory& factory, const std::string& config);

}  // namespace replay::libretro
