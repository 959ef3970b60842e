// What a reader gives of a tick on request.

#include <fmt/format.h>

#include "calls.h"
#include "reader_handle.h"

using namespace replay;
using c::attempt;
using c::given;

namespace {

const TickRecord& recordOf(const replay_reader* reader) {
  if (const TickRecord* record = given(reader, "reader").record) return *record;
  throw Error(ErrorCode::BadInput, "the reader is at no tick; read one first");
}

void collect(const TickRecord& record, const Schema& stateSchema, c::DetailsForC& into) {
  c::Copies& copies = into.copies;
  for (const Rejection& each : record.rejections) {
    into.rejections.push_back({each.command, copies.keep(each.reason)});
  }
  for (const Marker& each : record.markers) {
    into.markers.push_back({copies.keep(each.name), each.byModel ? 1 : 0});
  }
  for (const Hash& each : record.hashes) {
    into.hashes.push_back(copies.entry(each.channel, each.value));
  }
  into.attachments = copies.entries(record.attachments);
  replay_details& details = into.details;
  details = {into.rejections.data(),  into.rejections.size(), into.markers.data(),
             into.markers.size(),     into.hashes.data(),     into.hashes.size(),
             into.attachments.data(), into.attachments.size()};
  if (const Keyframe* keyframe = record.keyframe) {
    details.view = copies.keepState(stateSchema, keyframe->viewOrSave());
    if (keyframe->canResume) {
      details.save = keyframe->view ? copies.keepState(stateSchema, keyframe->save) : details.view;
    }
  }
}

const char* jsonOf(replay_reader& reader, const Schema& schema, Bytes value) try {
  return reader.textOf(schema, value).c_str();
} catch (const Error& error) {
  throw error.at(reader.record->tick).in(reader.reader->name());
}

}  // namespace

const replay_details* replay_reader_details(replay_reader* reader) {
  return attempt<const replay_details*>(nullptr, [&] {
    if (!given(reader, "reader").details) {
      const TickRecord record =
          reader->isAtEnd ? TickRecord{.attachments = reader->reader->ending().attachments}
                          : recordOf(reader);
      collect(record, reader->reader->header().model.stateSchema, reader->details.emplace());
    }
    return &reader->details->details;
  });
}

const char* replay_reader_command_json(replay_reader* reader, size_t command) {
  return attempt<const char*>(nullptr, [&] {
    const auto commands = recordOf(reader).commands;
    if (command >= commands.size()) {
      throw Error(ErrorCode::OutOfRange,
                  fmt::format("there is no command {}; count from 0 within the tick", command));
    }
    return jsonOf(*reader, reader->reader->header().model.commandSchema, commands[command].payload);
  });
}

const char* replay_reader_view_json(replay_reader* reader) {
  return attempt<const char*>(nullptr, [&] {
    const Keyframe* keyframe = recordOf(reader).keyframe;
    if (keyframe == nullptr) {
      throw Error(ErrorCode::BadInput, "this tick has no keyframe; its details say which have one");
    }
    return jsonOf(*reader, reader->reader->header().model.stateSchema, keyframe->viewOrSave());
  });
}
