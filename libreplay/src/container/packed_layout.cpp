#include "container/packed_layout.h"

#include <utility>

#include "container/block.h"

namespace replay {
namespace {

using packed::Kind;
using packed::Type;

PlainRow plainRowOf(const ValueLayout& layout) {
  PlainRow row{.hasSteps = !layout.steps.empty(), .layout = &layout};
  std::size_t size = layout.tail;
  for (const ValueLayout::Step& step : layout.steps) {
    if (step.layout != nullptr) return row;
    size += step.before + (step.isFlag ? 1 : sizeof(std::uint32_t));
  }
  if (const ValueLayout* id = layout.id) {
    if (layout.stepsBeforeId != 0 || !id->steps.empty() || id->tail - 1 >= sizeof row.idMask)
      return row;
    row.idMask = UINT64_MAX >> (64 - 8 * id->tail);
    row.idOffset = static_cast<std::uint16_t>(layout.bytesBeforeId);
  }
  // These two have the id of what they hold.
  if (layout.kind == Kind::Optional) return row;
  if (layout.kind == Kind::Block) {
    const PlainRow& held = layout.inner.front().plain;
    if (held.size == 0 || held.idOffset + sizeof(std::uint32_t) >= largePartBytes) return row;
    row.idMask = held.idMask;
    row.idOffset = static_cast<std::uint16_t>(sizeof(std::uint32_t) + held.idOffset);
  }
  if (size >= largePartBytes) return row;
  row.size = static_cast<std::uint16_t>(size);
  if (layout.steps.size() == 1 && layout.steps[0].itemBytes == 1 && !layout.steps[0].isFlag)
    row.countEnd = static_cast<std::uint16_t>(size - layout.tail);
  return row;
}

/// `layout` has reserved room for its fields, since steps point to them.
void addFieldLayout(std::string_view name, const Type& type, ValueLayout& layout) {
  ValueLayout& field = layout.inner.emplace_back();
  addLayoutOf(type, field);
  field.name = keyOfBits(checksumOf(asBytes(name)));
  if (name == "id") {
    layout.id = &field;
    layout.stepsBeforeId = layout.steps.size();
    layout.bytesBeforeId = layout.tail;
  }
  for (ValueLayout::Step step : field.steps) {
    step.before += std::exchange(layout.tail, 0);
    layout.steps.push_back(step);
  }
  layout.tail += field.tail;
}

}  // namespace

void addLayoutOf(const Type& type, ValueLayout& layout) {
  layout.kind = type.kind;
  layout.count = type.count;
  if (type.kind == Kind::Struct) {
    layout.inner.reserve(type.fields.size());
    for (const packed::Field& field : type.fields) addFieldLayout(field.name, field.type, layout);
    layout.plain = plainRowOf(layout);
    return;
  }
  if (type.kind == Kind::Map) {
    ValueLayout& entry = layout.inner.emplace_back(ValueLayout{Kind::Struct});
    entry.inner.reserve(2);
    addFieldLayout("id", *type.key, entry);
    addFieldLayout("value", *type.element, entry);
    entry.plain = plainRowOf(entry);
  } else if (type.element) {
    addLayoutOf(*type.element, layout.inner.emplace_back());
  }
  const bool isList = type.kind == Kind::List || type.kind == Kind::Map;
  if (type.size != Type::varies) {
    layout.tail = type.size;
  } else if (type.kind == Kind::Text || type.kind == Kind::Json || type.kind == Kind::Block) {
    layout.steps = {{0, 1, nullptr}};
  } else if ((isList || type.kind == Kind::Optional) && layout.inner.front().steps.empty()) {
    layout.steps = {{0, layout.inner.front().tail, nullptr, !isList}};
  } else {
    layout.steps = {{0, 0, &layout}};
  }
  layout.plain = plainRowOf(layout);
}

}  // namespace replay
