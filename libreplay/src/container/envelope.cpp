#include "container/envelope.h"

#include <fmt/format.h>

#include "container/crash_record.h"
#include "container/messages.h"
#include "container/record_checks.h"
#include "container/record_work.h"
#include "container/source_list.h"
#include "core/limits.h"

namespace replay {
namespace {

void checkHeader(const Header& header) {
  if (header.firstTick.value < 0 || header.firstTick.value > limits::firstTick) {
    throw Error(ErrorCode::BadInput, fmt::format("the first tick is {}; use 0 to {}",
                                                 header.firstTick.value, limits::firstTick));
  }
  if (header.startMicroseconds < 0 || header.startMicroseconds > limits::startMicroseconds) {
    throw Error(ErrorCode::BadInput, "the start time is out of range; use 0 to 2^60 microseconds");
  }
  if (header.model.tickRate.seconds == 0) {
    throw Error(ErrorCode::BadInput, "the tick rate divides by zero; use 0/1 if it is unknown");
  }
  SourceList checked(header.sources);
}

std::vector<Attachment> decodeAttachments(capnp::List<format::Attachment>::Reader list) {
  std::vector<Attachment> attachments;
  for (const auto each : limited(list, limits::recordsPerBlock, "attachments")) {
    attachments.push_back(decodeAttachment(each));
  }
  return attachments;
}

std::uint64_t workOfStart(const Header& header) {
  const std::size_t stateBytes = header.startState ? header.startState->size() : 0;
  return std::max(work::ofTree(header.model.stateSchema, stateBytes),
                  work::ofTree(header.config.size()));
}

void encodeHeader(const Header& header, format::Header::Builder out) {
  out.setModel(toText(header.model.name));
  out.setModelVersion(toText(header.model.version));
  out.setContent(toText(header.model.content));
  out.setRateTicks(header.model.tickRate.ticks);
  out.setRateSeconds(header.model.tickRate.seconds);
  out.setSeed(header.seed);
  out.setConfig(toText(header.config));
  fillList(out.initMetadata(header.metadata.size()), header.metadata,
           [](auto property, const auto& pair) {
             property.setKey(toText(pair.first));
             property.setValue(toText(pair.second));
           });
  encodeSchema(header.model.commandSchema, out.initCommandSchema());
  encodeSchema(header.model.stateSchema, out.initStateSchema());
  out.setFirstTick(header.firstTick.value);
  if (header.startState) out.setStartState(toData(*header.startState));
  out.setStartMicroseconds(header.startMicroseconds);
  out.setStartUnknown(header.startUnknown);
  fillList(out.initSources(header.sources.size()), header.sources,
           [](auto source, const std::string& name) { source.setName(toText(name)); });
  fillList(out.initAttachments(header.attachments.size()), header.attachments, encodeAttachment);
}

/// No Padding block can come before the header. So its message gets `size` bytes that nothing
/// points to, and that do not compress.
void writeLongHeader(BlockWriter& blocks, const Header& header, unsigned size) {
  capnp::MallocMessageBuilder message;
  encodeHeader(header, message.initRoot<format::Header>());
  auto filler = message.getOrphanage().newOrphan<capnp::Data>(size);
  std::uint64_t count = 0;
  for (std::uint8_t& byte : filler.get()) byte = static_cast<std::uint8_t>(checksumOf({}, ++count));
  const auto words = capnp::messageToFlatArray(message);
  blocks.add(BlockType::Header, {words.asBytes().begin(), words.asBytes().size()});
}

Header decodeHeader(format::Header::Reader in) {
  Header header{.model = {.name = toString(in.getModel()),
                          .version = toString(in.getModelVersion()),
                          .content = toString(in.getContent()),
                          .tickRate = {in.getRateTicks(), in.getRateSeconds()},
                          .commandSchema = decodeSchema(in.getCommandSchema()),
                          .stateSchema = decodeSchema(in.getStateSchema())},
                .seed = in.getSeed(),
                .config = toString(in.getConfig()),
                .firstTick = {in.getFirstTick()},
                .startMicroseconds = in.getStartMicroseconds(),
                .startUnknown = in.getStartUnknown()};
  for (const auto property :
       limited(in.getMetadata(), limits::recordsPerBlock, "metadata entries")) {
    header.metadata[toString(property.getKey())] = toString(property.getValue());
  }
  if (in.hasStartState()) header.startState = toBuffer(toBytes(in.getStartState()));
  for (LateSource& source : decodeSourceList(in.getSources())) {
    header.sources.push_back(std::move(source.name));
  }
  header.attachments = decodeAttachments(in.getAttachments());
  checkHeader(header);
  return header;
}

}  // namespace

void writeHeader(BlockWriter& blocks, const Header& header) {
  checkHeader(header);
  checkRecordCount(header.metadata.size(), "metadata entries");
  checkRecordCount(header.attachments.size(), "attachments");
  if (header.startState) checkStateSize(header.startState->size());
  if (const std::uint64_t size = work::bytesFor(workOfStart(header)); size > 0)
    return writeLongHeader(blocks, header, static_cast<unsigned>(size));
  addMessage<format::Header>(blocks, BlockType::Header,
                             [&](auto root) { encodeHeader(header, root); });
}

Header readHeader(BlockReader& blocks) {
  try {
    const auto frame = blocks.peek();
    if (frame && frame->type != BlockType::Header) malformed("the first block is not a header");
    if (const auto body = frame ? blocks.take(*frame) : std::nullopt) {
      Header header = readMessage<format::Header>(*body, decodeHeader);
      work::require(workOfStart(header), blocks.work().limit(), "its start state or config");
      return header;
    }
  } catch (const Error& error) {
    throw blocks.located(error);
  }
  throw Error(ErrorCode::Incomplete, blocks.name(),
              "the file is cut off inside its header; record or copy it again");
}

void writeEnding(BlockWriter& blocks, const Ending& ending) {
  if (!ending.attachments.empty()) {
    checkRecordCount(ending.attachments.size(), "attachments");
    addMessage<format::Trailer>(blocks, BlockType::Trailer, [&](auto root) {
      fillList(root.initAttachments(ending.attachments.size()), ending.attachments,
               encodeAttachment);
    });
  }
  for (const UnknownBlock& block : ending.unknownBlocks) {
    const auto type = static_cast<BlockType>(block.type);
    if (isKnown(type) || type == crashesBlock) {
      throw Error(
          ErrorCode::BadInput, blocks.name(),
          fmt::format("block type {} is not an unknown one; use a type above 255", block.type));
    }
    if (block.safeToCopy) blocks.add(type, block.body, {}, Frame::safeToCopy);
  }
}

void readTrailer(Bytes body, Ending& ending) {
  ending.attachments = readMessage<format::Trailer>(
      body, [](auto in) { return decodeAttachments(in.getAttachments()); });
}

void UnknownBlockCollector::add(const Frame& frame, Bytes body, Ending& ending) {
  const auto type = static_cast<std::uint16_t>(frame.type);
  if ((frame.flags & Frame::required) != 0) {
    throw Error(ErrorCode::Unsupported,
                fmt::format("block type {} is required but unknown; upgrade replay", type));
  }
  constexpr std::size_t mostKept = 4096;
  // To bound memory, blocks past the limit are dropped as if they were not safe to copy.
  if ((frame.flags & Frame::safeToCopy) != 0 && keptBytes_ + body.size() <= limits::blockBytes) {
    ending.unknownBlocks.push_back({type, true, toBuffer(body)});
    keptBytes_ += std::max(body.size(), limits::blockBytes / mostKept);
  } else if (droppedTypes_.insert(type).second) {
    ending.unknownBlocks.push_back({type, false, {}});
  }
}

}  // namespace replay
