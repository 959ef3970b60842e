#include "core/wire.h"

#include "replay/error.h"

namespace replay::wire {

void misfit(const char* problem) {
  throw Error(ErrorCode::BadInput, std::string("the value does not fit its schema: ") + problem +
                                       "; check that it was built with this schema");
}

void tooLarge() {
  throw Error(ErrorCode::Limit,
              "the value is past the size limit (16 MiB for a payload, 256 MiB for a state), or "
              "expands to over 1024 times its size; make it smaller");
}

void Builder::copyAny(std::size_t pointer, Reader& reader, Pointer source, int depth) {
  if (isNull(source)) return;
  checkDepth(depth);
  if (!Reader::isList(source)) {
    const Struct value = reader.readStruct(source);
    copyAnyStruct(initStruct(pointer, value.dataWords, value.pointers), reader, value, depth);
    return;
  }
  const List list = reader.readList(source);
  if (list.size == ElementSize::Struct) {
    const std::size_t start =
        initStructList(pointer, list.count, list.first.dataWords, list.first.pointers);
    for (std::size_t i = 0; i < list.count; ++i) {
      copyAnyStruct(start + i * list.first.words(), reader, list.structAt(i), depth);
    }
  } else if (list.size == ElementSize::Pointer) {
    const std::size_t start = initList(pointer, list.size, list.count);
    for (std::size_t i = 0; i < list.count; ++i) {
      copyAny(start + i, reader, list.pointerAt(i), depth + 1);
    }
  } else {
    setList(pointer, list.size, list.first.start, list.count);
  }
}

void Builder::copyAnyStruct(std::size_t start, Reader& reader, Struct source, int depth) {
  for (std::size_t i = 0; i < source.dataWords; ++i) words_[start + i] = source.value(i, 64);
  for (std::size_t i = 0; i < source.pointers; ++i) {
    copyAny(start + source.dataWords + i, reader, source.pointer(i), depth + 1);
  }
}

}  // namespace replay::wire
