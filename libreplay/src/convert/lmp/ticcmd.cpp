#include "convert/lmp/ticcmd.h"

#include <fmt/format.h>

#include "convert/add_command.h"
#include "convert/byte_reader.h"
#include "convert/exporter.h"
#include "lmp.capnp.h"

namespace replay::lmp {
namespace {

enum Button : std::uint8_t { Fire = 1, Use = 2, ChangeWeapon = 4, IsSpecial = 0x80 };
constexpr int weaponShift = 3;
constexpr int slotShift = 2;

enum Action : std::uint8_t { Jump = 1, Save = 2, Load = 4, God = 8, NoClip = 0x10, Look = 0x20 };
constexpr int otherActionsShift = 6;

constexpr unsigned flag(bool set, unsigned bit) { return set ? bit : 0; }

void readButtons(std::uint8_t buttons, Ticcmd::Builder command) {
  if ((buttons & IsSpecial) != 0) {
    command.setSpecial(static_cast<Ticcmd::Special>((buttons & 3) + 1));
    command.setSpecialSlot((buttons & ~IsSpecial) >> slotShift);
    return;
  }
  command.setFire((buttons & Fire) != 0);
  command.setUse((buttons & Use) != 0);
  command.setChangeWeapon((buttons & ChangeWeapon) != 0);
  command.setWeapon(buttons >> weaponShift);
}

void readActions(ByteReader& in, Ticcmd::Dsda::Builder dsda) {
  const std::uint8_t actions = in.u8();
  dsda.setJump((actions & Jump) != 0);
  dsda.setSave((actions & Save) != 0);
  dsda.setLoad((actions & Load) != 0);
  dsda.setGod((actions & God) != 0);
  dsda.setNoClip((actions & NoClip) != 0);
  dsda.setLook((actions & Look) != 0);
  dsda.setOtherActions(actions >> otherActionsShift);
  if (dsda.getSave()) dsda.setSaveSlot(in.u8());
  if (dsda.getLoad()) dsda.setLoadSlot(in.u8());
  if (dsda.getLook()) dsda.setLookAngle(static_cast<std::int16_t>(in.u16()));
}

void require(bool fits, std::string_view field, int value, std::string_view remedy) {
  if (!fits) cannotHold("lmp", fmt::format("{} {}", field, value), remedy);
}

std::uint8_t buttonsOf(Ticcmd::Reader command) {
  require(command.getWeapon() < 16, "weapon", command.getWeapon(), "use 0 to 15");
  const unsigned buttons = flag(command.getFire(), Fire) | flag(command.getUse(), Use) |
                           flag(command.getChangeWeapon(), ChangeWeapon) |
                           command.getWeapon() << weaponShift;
  const auto special = static_cast<int>(command.getSpecial());
  const int slot = command.getSpecialSlot();
  require(special <= 4, "special", special, "use one that has a name");
  require(slot < (special == 0 ? 1 : 32), "specialSlot", slot, "use 0 to 31, with a special");
  if (special == 0) return buttons;
  if (buttons != 0) cannotHold("lmp", "a special together with a button", "put it in its own tic");
  return IsSpecial | slot << slotShift | (special - 1);
}

void writeActions(Ticcmd::Dsda::Reader dsda, Buffer& out) {
  require(dsda.getOtherActions() < 4, "otherActions", dsda.getOtherActions(), "use 0 to 3");
  out.push_back(flag(dsda.getJump(), Jump) | flag(dsda.getSave(), Save) |
                flag(dsda.getLoad(), Load) | flag(dsda.getGod(), God) |
                flag(dsda.getNoClip(), NoClip) | flag(dsda.getLook(), Look) |
                dsda.getOtherActions() << otherActionsShift);
  const auto putIf = [&](bool set, std::string_view field, int value, std::size_t width) {
    require(set || value == 0, field, value, "set the action that it belongs to");
    if (set) appendNumber(out, value, width);
  };
  putIf(dsda.getSave(), "saveSlot", dsda.getSaveSlot(), 1);
  putIf(dsda.getLoad(), "loadSlot", dsda.getLoadSlot(), 1);
  putIf(dsda.getLook(), "lookAngle", dsda.getLookAngle(), 2);
}

void writeCommand(const Layout& layout, Ticcmd::Reader command, Buffer& out) {
  const int turn = command.getTurn();
  require(layout.longTics || turn % 256 == 0, "turn", turn,
          "a demo without longtics turns by multiples of 256");
  out.clear();
  if (layout.buttonsFirst) out.push_back(buttonsOf(command));
  out.push_back(command.getForward());
  out.push_back(command.getStrafe());
  layout.longTics ? appendNumber(out, turn, 2) : appendNumber(out, turn / 256, 1);
  if (!layout.buttonsFirst) out.push_back(buttonsOf(command));
  if (layout.heretic) {
    out.push_back(command.getHeretic().getLookFly());
    out.push_back(command.getHeretic().getArtifact());
  }
  if (layout.dsda) writeActions(command.getDsda(), out);
  if (out.front() == endMarker) {
    cannotHold("lmp", layout.buttonsFirst ? "special event0" : "forward -128",
               "its byte ends the demo, so use another value");
  }
}

}  // namespace

Schema commandSchema(const Layout& layout) {
  const Schema full = schemaOf<Ticcmd>();
  std::vector<StructType> structs = TypeTable::of(full)->structs();
  std::vector<StructType> kept = {structs.front()};
  kept.front().fields.clear();
  for (FieldType field : structs.front().fields) {
    if (field.type.is(TypeKind::Group)) {
      if (!(field.name == "heretic" ? layout.heretic : layout.dsda)) continue;
      kept.push_back(structs[field.type.index]);
      field.type.index = kept.size() - 1;
    }
    kept.front().fields.push_back(std::move(field));
  }
  return TypeTable::makeSchema(std::move(kept), TypeTable::of(full)->enums());
}

std::size_t commandSize(const Layout& layout, Bytes bytes) {
  const std::size_t size = (layout.longTics ? 5 : 4) + (layout.heretic ? 2 : 0);
  if (!layout.dsda) return size;
  const std::uint8_t actions = size < bytes.size() ? bytes[size] : 0;
  return size + 1 + flag((actions & Save) != 0, 1) + flag((actions & Load) != 0, 1) +
         flag((actions & Look) != 0, 2);
}

void readCommand(const Layout& layout, Bytes bytes, SourceId source, TickBuffer& tick) {
  addCommand<Ticcmd>(tick, source, [&](Ticcmd::Builder command) {
    ByteReader in(bytes);
    if (layout.buttonsFirst) readButtons(in.u8(), command);
    command.setForward(static_cast<std::int8_t>(in.u8()));
    command.setStrafe(static_cast<std::int8_t>(in.u8()));
    command.setTurn(static_cast<std::int16_t>(layout.longTics ? in.u16() : in.u8() << 8));
    if (!layout.buttonsFirst) readButtons(in.u8(), command);
    if (layout.heretic) {
      command.getHeretic().setLookFly(in.u8());
      command.getHeretic().setArtifact(in.u8());
    }
    if (layout.dsda) readActions(in, command.getDsda());
  });
}

void writeCommand(const Layout& layout, Bytes payload, Buffer& out) {
  if (payload.empty()) {
    writeCommand(layout, Ticcmd::Reader(), out);
  } else {
    writeCommand(layout, *Decoded<Ticcmd>(payload), out);
  }
}

}  // namespace replay::lmp
