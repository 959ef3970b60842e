// The calls of <replay/fields.h> that need no recorder.

#include "calls.h"
#include "reader_handle.h"

using namespace replay;
using c::attempt;
using c::given;

int replay_read_fields(const replay_type* type, void* object, const void* json, size_t size) {
  return attempt([&] { FieldCodec(type).read(bytesOf(json, size), object); });
}

int replay_reader_fields_differ(replay_reader* reader, const replay_type* type, const void* state) {
  return attempt(-1, [&] {
    FieldCodec& codec = given(reader, "reader").codecs[type];
    codec.pack(state, reader->packedState);
    const Schema& schema = reader->reader->header().model.stateSchema;
    return replay_reader_hash_differs(reader, codec.hash(schema, reader->packedState));
  });
}
