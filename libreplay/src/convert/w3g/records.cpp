#include "convert/w3g/records.h"

#include "convert/byte_reader.h"
#include "convert/exporter.h"
#include "convert/w3g/lobby.h"
#include "replay/capnp.h"
#include "w3g.capnp.h"

namespace replay::w3g {
namespace {

constexpr std::uint8_t leaveId = 0x17;
constexpr std::uint8_t chatId = 0x20;
constexpr std::uint8_t desyncId = 0x23;
constexpr std::uint8_t countdownId = 0x2f;
constexpr std::uint8_t chatWithAudience = 0x20;

capnp::Data::Reader asData(Bytes bytes) { return {bytes.data(), bytes.size()}; }
Bytes fromData(capnp::Data::Reader data) { return {data.begin(), data.size()}; }

/// Returns the sender; nothing if the text has no end.
std::optional<int> readChat(ByteReader in, Action::Builder action) {
  const int sender = in.u8();
  in.u16();
  const std::uint8_t flags = in.u8();
  const std::uint32_t audience = flags == chatWithAudience ? in.u32() : 0;
  const std::string_view text = in.text();
  if (in.overran()) return std::nullopt;
  Chat::Builder chat = action.initChat();
  chat.setFlags(flags);
  chat.setAudience(audience);
  chat.setText({text.data(), text.size()});
  if (in.left() > 0) chat.setPadding(asData(in.rest()));
  return sender;
}

int readLeave(ByteReader in, Leave::Builder leave) {
  leave.setReason(in.u32());
  const int player = in.u8();
  leave.setResult(in.u32());
  leave.setCounter(in.u32());
  return player;
}

void writeChat(int player, Chat::Reader chat, Buffer& out) {
  const std::string_view text(chat.getText().begin(), chat.getText().size());
  if (text.find('\0') != std::string_view::npos) {
    cannotHold("w3g", "a zero byte in chat.text", "take it out");
  }
  Buffer body = {chat.getFlags()};
  if (chat.getFlags() == chatWithAudience) {
    appendNumber(body, chat.getAudience(), 4);
  } else if (chat.getAudience() != 0) {
    cannotHold("w3g", "chat.audience in the lobby", "set chat.flags to 32");
  }
  appendBytes(body, asBytes(text));
  body.push_back(0);
  appendBytes(body, fromData(chat.getPadding()));
  if (body.size() > UINT16_MAX) cannotHold("w3g", "a chat of over 64 KiB", "split it");
  out.push_back(chatId);
  out.push_back(playerId(player));
  appendNumber(out, body.size(), 2);
  appendBytes(out, body);
}

}  // namespace

std::size_t recordSize(Bytes head, const Version& version) {
  ByteReader in(head);
  const std::uint8_t id = in.u8();
  if (isSlot(id)) {
    const std::size_t length = in.u16();
    return length < 2 ? 0 : 3 + length;
  }
  if (id == checksumId(version)) return 2 + in.u8();
  switch (id) {
    case leaveId:
      return 14;
    case 0x1a:
    case 0x1b:
    case 0x1c:
      return 5;
    case chatId:
      in.u8();
      return 4 + in.u16();
    case desyncId:
      // It ends in a counted list of players, which is usually empty.
      in.take(9);
      return 11 + in.u8();
    case countdownId:
      return 9;
    default:
      return 0;
  }
}

RecordCommand readRecord(Bytes record, const Version& version, bool loading) {
  capnp::MallocMessageBuilder message(record.size() / sizeof(capnp::word) + 16);
  Action::Builder action = message.initRoot<Action>();
  action.setLoading(loading);
  ByteReader in(record);
  const std::uint8_t id = in.u8();
  std::optional<int> player;
  if (id == leaveId) {
    player = readLeave(in, action.initLeave());
  } else if (id == chatId && id != checksumId(version)) {
    player = readChat(in, action);
  } else if (id == countdownId) {
    player = gameItself;
    action.initCountdown().setMode(in.u32());
    action.getCountdown().setSeconds(in.u32());
  }
  if (!player) action.setOtherRecord(asData(record));
  return {player.value_or(gameItself), encode(message)};
}

Buffer unknownBlocksCommand(Bytes rest) {
  capnp::MallocMessageBuilder message;
  message.initRoot<Action>().setUnknownBlocks(asData(rest));
  return encode(message);
}

Placement placementOf(Bytes payload) {
  const Decoded<Action> action(payload);
  if (action->isChat() || action->isLeave() || action->isCountdown() || action->isOtherRecord()) {
    return {action->getLoading() ? Place::Loading : Place::AfterSlot};
  }
  if (action->getLoading()) cannotHold("w3g", "an action while loading", "clear its \"loading\"");
  return {action->isUnknownBlocks() ? Place::SlotEnd : Place::Block, action->getOpensBlock()};
}

void writeRecord(int player, Bytes payload, const Version& version, Buffer& out) {
  const Decoded<Action> action(payload);
  if (action->isChat()) {
    if (checksumId(version) == chatId) cannotHold("w3g", "chat before patch 1.03", "remove it");
    writeChat(player, action->getChat(), out);
  } else if (action->isLeave()) {
    out.push_back(leaveId);
    appendNumber(out, action->getLeave().getReason(), 4);
    out.push_back(playerId(player));
    appendNumber(out, action->getLeave().getResult(), 4);
    appendNumber(out, action->getLeave().getCounter(), 4);
  } else if (action->isCountdown()) {
    out.push_back(countdownId);
    appendNumber(out, action->getCountdown().getMode(), 4);
    appendNumber(out, action->getCountdown().getSeconds(), 4);
  } else if (action->isOtherRecord()) {
    const Bytes record = fromData(action->getOtherRecord());
    if (recordSize(record, version) != record.size()) {
      cannotHold("w3g", "an otherRecord that is not one whole record", "remove it");
    }
    appendBytes(out, record);
  } else {
    appendBytes(out, fromData(action->getUnknownBlocks()));
  }
}

std::uint8_t playerId(int player) {
  if (player < 0 || player > UINT8_MAX) {
    cannotHold("w3g", "this command from that source", "give it to a player with an id to 255");
  }
  return player;
}

}  // namespace replay::w3g
