#pragma once

#include <map>
#include <string>

#include "container/chunk_encoder.h"
#include "container/json_splitter.h"

namespace replay {

/// Stores JSON commands by column. Commands that differ only in their numbers share a template, and
/// the numbers go into an ordinary chunk as binary records. It is used like ChunkEncoder.
class TemplateEncoder {
 public:
  explicit TemplateEncoder(Compression compression);

  void add(std::uint32_t tick, std::span<const Command> commands);
  ChunkEncoder::Encoded finish(Tick firstTick, std::uint32_t ticks);

  /// In the chunk so far.
  [[nodiscard]] std::size_t templatesUsed() const { return used_.size(); }

 private:
  /// Templates outlast their chunk, so that each is checked only once.
  struct Template {
    std::uint64_t hash = 0;
    std::uint32_t counts = 0;
    std::uint32_t firstWord = 0;  // In words_.
    std::uint32_t wordCount = 0;
    std::uint16_t table = 0;
    std::uint16_t number = 0;  // In this chunk; 0 until it is used there.
    bool holdsForAnyNumbers = false;
  };

  Template& findOrAdd(Bytes payload);
  Template& addTemplate(Bytes payload);
  void placeInSlots(std::uint32_t position);
  [[nodiscard]] std::string textOf(const Template& each) const;
  void addAsText(const Command& command);

  ChunkEncoder records_;
  JsonSplitter splitter_;
  JsonDocument json_;
  std::vector<Template> templates_;
  std::vector<std::uint32_t> slots_;  // A hash table of positions in templates_, plus 1.
  std::vector<std::uint64_t> words_;
  std::map<std::string, std::uint16_t> tables_;
  std::vector<std::uint32_t> used_;  // In this chunk, in the order of their numbers.
  ScratchBytes scratch_;
};

}  // namespace replay
