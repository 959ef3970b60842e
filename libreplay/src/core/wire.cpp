#include "core/wire.h"

#include "replay/error.h"

namespace replay::wire {
namespace {

/// The sizes that a copy of these structs gets.
Struct shapeOf(const List& structs, Sizes sizes) {
  if (sizes == Sizes::Same) return structs.first;
  Struct shape;
  for (std::size_t index = 0; index < structs.count; ++index) {
    const Struct each = structs.structAt(index);
    for (std::uint16_t words = each.dataWords; words > shape.dataWords; --words) {
      if (each.value(words - 1, 64) != 0) shape.dataWords = words;
    }
    for (std::uint16_t count = each.pointers; count > shape.pointers; --count) {
      if (!isNull(each.pointer(count - 1))) shape.pointers = count;
    }
  }
  return shape;
}

}  // namespace

void misfit(const char* problem) {
  throw Error(ErrorCode::BadInput, std::string("the value does not fit its schema: ") + problem +
                                       "; check that it was built with this schema");
}

void tooLarge() {
  throw Error(ErrorCode::Limit,
              "the value is past the size limit (16 MiB for a payload, 256 MiB for a state), or "
              "expands to over 1024 times its size; make it smaller");
}

void Builder::copyAny(std::size_t pointer, Reader& reader, Pointer source, int depth, Sizes sizes) {
  if (isNull(source)) return;
  checkDepth(depth);
  if (!Reader::isList(source)) {
    const Struct value = reader.readStruct(source);
    const Struct shape = shapeOf({value, 1}, sizes);
    copyAnyStruct(initStruct(pointer, shape.dataWords, shape.pointers), reader, value, shape, depth,
                  sizes);
    return;
  }
  const List list = reader.readList(source);
  if (list.size == ElementSize::Struct) {
    const Struct shape = shapeOf(list, sizes);
    const std::size_t start = initStructList(pointer, list.count, shape.dataWords, shape.pointers);
    for (std::size_t i = 0; i < list.count; ++i) {
      copyAnyStruct(start + i * shape.words(), reader, list.structAt(i), shape, depth, sizes);
    }
  } else if (list.size == ElementSize::Pointer) {
    const std::size_t start = initList(pointer, list.size, list.count);
    for (std::size_t i = 0; i < list.count; ++i) {
      copyAny(start + i, reader, list.pointerAt(i), depth + 1, sizes);
    }
  } else {
    setList(pointer, list.size, list.first.start, list.count);
  }
}

void Builder::copyAnyStruct(std::size_t start, Reader& reader, Struct source, Struct shape,
                            int depth, Sizes sizes) {
  for (std::size_t i = 0; i < shape.dataWords; ++i) words_[start + i] = source.value(i, 64);
  for (std::size_t i = 0; i < shape.pointers; ++i) {
    copyAny(start + shape.dataWords + i, reader, source.pointer(i), depth + 1, sizes);
  }
}

}  // namespace replay::wire
