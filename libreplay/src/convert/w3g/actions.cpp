#include "convert/w3g/actions.h"

#include <fmt/format.h>

#include "convert/exporter.h"
#include "replay/capnp.h"
#include "w3g.capnp.h"

namespace replay::w3g {
namespace {

/// Actions with ids that follow one another, as patches 1.14b to 2.0.1 number them.
struct IdRun {
  std::uint8_t first;
  std::vector<std::string_view> kinds;
};

std::vector<IdRun> idRuns(const Version& version) {
  const bool early = version.isBefore114b();
  const bool classic = version.number <= 6;
  // Where a run moves down by one, it replaces the last of the run before.
  const auto lowerIf = [](bool lower, int id) -> std::uint8_t { return lower ? id - 1 : id; };
  return {
      {0x01, {"pause", "resume", "setSpeed", "faster", "slower", "saveGame", "saveFinished"}},
      {0x10,
       {"order", "orderAtPoint", "orderAtObject", "giveItem", "orderInFog", "orderAtObjectInFog",
        "select", "assignGroup", "selectGroup", early ? "selectSubgroupByIndex" : "selectSubgroup",
        "refreshSubgroup"}},
      {lowerIf(early, 0x1b), {"selectionEvent", "selectItem", "cancelRevival", "removeFromQueue"}},
      {0x20,
       {"cheatCooldown", "cheatUnknown", "cheatDefeat", "cheatFastBuild", "cheatFastDecay",
        "cheatFood", "cheatGodMode", "cheatGold", "cheatLumber", "cheatMana", "cheatNoDefeat",
        "cheatNoVictory", "cheatResearch", "cheatResources", "cheatTimeOfDay", "cheatRevealMap",
        "cheatTechTree", "cheatUpgrades", "cheatVictory"}},
      {0x50, {"setAlliance", "sendResources"}},
      {0x60,
       {"triggerChat", "escape", "triggerResume", "triggerReady", "trackableHit",
        "trackableTrack"}},
      {lowerIf(classic, 0x66),
       {"openSkillMenu", "openBuildMenu", "ping", "dialogButton", "dialogAnyButton"}},
      {0x6b, {"storeInteger", "storeReal", "storeBoolean"}},
      {0x70, {"clearInteger", "clearReal", "clearBoolean", "clearUnit"}},
      {0x75, {"arrowKey", "mouseEvent", "platformMessage"}},
      {lowerIf(version.renumbered, 0x78), {"syncData", "frameEvent", "keyEvent", "commandCard"}},
  };
}

std::size_t widthOf(const StructType& type, const FieldType& field, const Version& version) {
  const bool isOrder = type.find("agent") != nullptr;
  if (isOrder && field.name == "flags" && version.number < 13) return 1;
  if ((field.name == "agent" || field.name == "counter") && version.number <= 6) return 0;
  if ((field.name == "fileName" || field.name == "quickSave") && version.number < 10032) return 0;
  if (field.type.isList()) return 2;
  if (field.type.is(TypeKind::Data)) return 4;
  return field.type.is(TypeKind::Text) ? 1 : field.type.bits() / 8;
}

/// Of a list, or of Data.
wire::ElementSize elementSizeOf(const FieldType& field) {
  return field.type.isList() ? wire::elementSizeOf(field.type.element()) : wire::ElementSize::Byte;
}

const TypeTable& types() {
  static const Schema schema = commandSchema();
  return *TypeTable::of(schema);
}

[[noreturn]] void refuseField(const FieldType& member, const FieldType& field) {
  cannotHold("w3g", fmt::format("this {}.{} in the config's version", member.name, field.name),
             "make it smaller, leave it out, or take the zero bytes out of its text");
}

}  // namespace

Schema commandSchema() {
  static const Schema schema = schemaOf<Action>();
  return schema;
}

ActionCodec::ActionCodec(const Version& version)
    : planOfKind_(types().unionOf(types().root()).size()) {
  for (IdRun& run : idRuns(version)) {
    for (const std::string_view kind : run.kinds) addPlan(run.first++, kind, version);
  }
  for (const Plan& plan : plans_) {
    if (plan.member != nullptr) planOfKind_[plan.member->discriminant] = &plan;
  }
}

void ActionCodec::addPlan(std::uint8_t id, std::string_view kind, const Version& version) {
  Plan& plan = plans_[id] = {.id = id, .member = types().root().find(kind)};
  if (!plan.member->type.is(TypeKind::Struct)) return;
  plan.type = &types().structs()[plan.member->type.index];
  for (const FieldType& field : plan.type->fields) {
    plan.steps.push_back({&field, widthOf(*plan.type, field, version)});
  }
}

std::size_t ActionCodec::startCommand(std::uint16_t kind, bool opensBlock) {
  // Action is one word of data, with opensBlock first and the kind second, and one pointer.
  out_.reset(limits::payloadBytes);
  const std::size_t root = out_.initStruct(0, 1, 1);
  out_[root] = std::uint64_t{kind} << 16 | (opensBlock ? 1 : 0);
  return root + 1;
}

Bytes ActionCodec::read(ByteReader& block, bool opensBlock) {
  const Bytes rest = block.rest();
  if (rest.empty()) {
    startCommand(Action::EMPTY_BLOCK, opensBlock);
  } else if (!readKnown(block, opensBlock)) {
    block.take(block.left());
    const std::size_t pointer = startCommand(Action::UNKNOWN, opensBlock);
    out_.setList(pointer, wire::ElementSize::Byte, rest.data(), rest.size());
  }
  return out_.bytes();
}

bool ActionCodec::knowsAll(Bytes block) {
  ByteReader in(block);
  while (in.left() > 0) {
    if (!readKnown(in, false)) return false;
  }
  return true;
}

bool ActionCodec::readKnown(ByteReader& block, bool opensBlock) {
  const Plan& plan = plans_[block.u8()];
  if (plan.member == nullptr) return false;
  const std::size_t pointer = startCommand(plan.member->discriminant, opensBlock);
  if (plan.type == nullptr) return true;
  const std::size_t start = out_.initStruct(pointer, plan.type->dataWords, plan.type->pointers);
  const std::size_t pointers = start + plan.type->dataWords;
  for (const auto [field, width] : plan.steps) {
    if (width == 0) continue;
    if (!field->type.isPointer()) {
      out_.setValue(start, field->offset, field->type.bits(), block.number(width));
    } else if (field->type.is(TypeKind::Text)) {
      out_.setText(pointers + field->offset, block.text());
    } else {
      const wire::ElementSize size = elementSizeOf(*field);
      const std::size_t count = block.number(width);
      const Bytes elements = block.take(count * wire::bitsOf(size) / 8);
      if (block.overran()) return false;
      out_.setList(pointers + field->offset, size, elements.data(), count);
    }
  }
  return !block.overran();
}

void ActionCodec::write(Bytes payload, Buffer& out) const {
  wire::Reader reader(payload);
  const wire::Struct root = reader.readStruct(reader.root());
  const std::size_t kind = root.value(types().root().discriminantOffset, 16);
  if (kind == Action::EMPTY_BLOCK) return;
  if (kind == Action::UNKNOWN) return appendBytes(out, reader.readData(root.pointer(0)));
  const Plan* plan = kind < planOfKind_.size() ? planOfKind_[kind] : nullptr;
  if (plan == nullptr) {
    cannotHold("w3g", commandSchema().kindOf(payload) + " in the config's version", "remove it");
  }
  out.push_back(plan->id);
  const wire::Struct action = reader.readStruct(root.pointer(0));
  for (const auto [field, width] : plan->steps) {
    if (field->type.is(TypeKind::Text)) {
      const std::string_view text = reader.readText(action.pointer(field->offset));
      if (width == 0 ? !text.empty() : text.find('\0') != std::string_view::npos) {
        refuseField(*plan->member, *field);
      }
      appendBytes(out, asBytes(text));
      appendNumber(out, 0, width);
      continue;
    }
    const bool isList = field->type.isPointer();
    const wire::List list = isList ? reader.readList(action.pointer(field->offset)) : wire::List();
    const std::uint64_t value =
        isList ? list.count : action.value(field->offset, field->type.bits());
    if (width < sizeof value && value >> 8 * width != 0) refuseField(*plan->member, *field);
    appendNumber(out, value, width);
    appendBytes(out, {list.first.start, std::size_t{list.count} * wire::bitsOf(list.size) / 8});
  }
}

}  // namespace replay::w3g
