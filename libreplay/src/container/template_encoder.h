#pragma once

#include <map>
#include <string>

#include "container/chunk_encoder.h"
#include "container/template_maker.h"

namespace replay {

/// Stores JSON commands by column. Commands that differ only in their numbers and ids share a
/// template, and those values go into an ordinary chunk as binary records. It is used like
/// ChunkEncoder.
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
    const std::string* text = nullptr;  // In ids_.
    std::uint16_t table = 0;
    std::uint16_t number = 0;  // In this chunk; 0 until it is used there.
  };

  /// Checks a command that matches no template, and adds one. Returns what the matcher then does.
  std::uint32_t learn(Bytes text);
  std::uint32_t idOf(std::span<const TemplatePiece> pieces);
  void addAsText(const Command& command);

  ChunkEncoder records_;
  TemplateMatcher matcher_;
  TemplateMaker maker_;
  WordList words_;
  JsonDocument json_;
  std::vector<Template> templates_;
  std::unordered_map<std::string, std::uint32_t> ids_;  // Positions in templates_.
  std::size_t templateBytes_ = 0;
  std::map<std::string, std::uint16_t> tables_;
  std::vector<std::uint32_t> used_;  // In this chunk, in the order of their numbers.
  ScratchBytes scratch_;
};

}  // namespace replay
