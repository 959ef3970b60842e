#pragma once

// Each limit is far above real use, and bounds what a small or hostile file can make us do.
// formats/rply.md lists them.

#include <cstddef>
#include <cstdint>

namespace replay::limits {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The largest block, both as stored and decompressed. It also limits a state or an attachment.
constexpr std::size_t blockBytes = 256 * mebibyte;
constexpr std::size_t chunkPayloadBytes = 2 * blockBytes;
constexpr std::size_t payloadBytes = 16 * mebibyte;
/// Room for the largest block as base64.
constexpr std::size_t lineBytes = 384 * mebibyte;
constexpr std::size_t schemaBytes = 4 * mebibyte;
constexpr std::size_t commandsPerTick = std::size_t{1} << 21;
constexpr std::size_t commandsPerChunk = 2 * commandsPerTick;
constexpr std::size_t sources = std::size_t{1} << 16;
/// The most distinct pairs of hash channel and size in one group of blocks.
constexpr std::size_t hashChannels = std::size_t{1} << 16;
/// These two limit hashes, markers, attachments and metadata entries, each counted separately.
constexpr std::size_t recordsPerTick = std::size_t{1} << 18;
constexpr std::size_t recordsPerBlock = std::size_t{1} << 20;
constexpr int nesting = 64;
/// How many deltas may follow a whole keyframe.
constexpr int keyframeDeltas = 15;
/// How many ticks a game may play again, and the bytes of those that it discards before one tick.
constexpr std::int64_t rollbackWindow = 4096;
constexpr std::size_t rollbackBytes = 64 * mebibyte;
/// Over 200 days at 60 ticks a second.
constexpr std::int64_t ticks = std::int64_t{1} << 30;
constexpr std::int64_t ticksPerChunk = std::int64_t{1} << 20;
/// Small enough that every tick number is exact as a JSON number.
constexpr std::int64_t firstTick = std::int64_t{1} << 52;
/// Leaves room to add the lengths of all ticks.
constexpr std::int64_t startMicroseconds = std::int64_t{1} << 60;

/// How far a value of `size` bytes may grow when it is walked: lists of empty elements and shared
/// pointers let a few bytes stand for many.
constexpr std::size_t expansionOf(std::size_t size) { return size * 1024 + mebibyte; }

}  // namespace replay::limits
