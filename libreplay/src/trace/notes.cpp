#include "trace/notes.h"

#include <fmt/format.h>

#include "abi/trace_marks.h"
#include "os/own_memory.h"
#include "replay/note.h"

namespace replay {
namespace {

/// It looks anew each time, since a tick may load or unload a library.
std::vector<volatile replay_note_switch*> findNoteSwitches() {
  constexpr std::array<std::uint64_t, 2> magic = {REPLAY_NOTE_MAGIC};
  constexpr std::size_t step = alignof(replay_note_switch);
  std::vector<volatile replay_note_switch*> switches;
  for (const os::MemoryRange range : os::dataOfModules()) {
    const std::uintptr_t first = (range.start + step - 1) / step * step;
    for (std::uintptr_t at = first; at + sizeof(replay_note_switch) <= range.end; at += step) {
      if (os::readBits(at, 8) == magic[0] && os::readBits(at + 8, 8) == magic[1])
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the system gave the address as a number.
        switches.push_back(reinterpret_cast<volatile replay_note_switch*>(at));
    }
  }
  return switches;
}

std::string textOfNote(const replay_note_value& value) {
  switch (value.kind) {
    case REPLAY_NOTE_SIGNED:
      return std::to_string(static_cast<std::int64_t>(value.integer));
    case REPLAY_NOTE_UNSIGNED:
      return std::to_string(value.integer);
    case REPLAY_NOTE_BOOL:
      return value.integer != 0 ? "true" : "false";
    case REPLAY_NOTE_FLOAT:
      return fmt::format("{}", static_cast<float>(value.real));
    case REPLAY_NOTE_DOUBLE:
      return fmt::format("{}", value.real);
    default:
      if (value.text == nullptr) return "null";
      return JsonWriter()
          .exactText(value.integer == UINT64_MAX ? std::string_view(value.text)
                                                 : std::string_view(value.text, value.integer))
          .text();
  }
}

}  // namespace

NoteListener::Listening::Listening(NoteListener& listener, Receive receive) : listener_(listener) {
  listener.setReceiver(std::move(receive));
}

NoteListener::Listening::~Listening() { listener_.setReceiver(nullptr); }

void NoteListener::setReceiver(Receive receive) {
  const std::scoped_lock lock(mutex_);
  receive_ = std::move(receive);
  for (volatile replay_note_switch* each : findNoteSwitches()) {
    each->context = this;
    each->listen = receive_ ? onNote : nullptr;
  }
}

void NoteListener::onNote(void* context, const char* label, int kind, std::uint64_t integer,
                          double real, const char* text, const char* file, int line,
                          const char* function) noexcept {
  markForTracer<TraceMark::OwnCode>();
  auto& self = *static_cast<NoteListener*>(context);
  const std::scoped_lock lock(self.mutex_);
  if (!self.receive_) return;
  self.receive_({label != nullptr ? label : "", "", textOfNote({kind, integer, real, text})},
                {{function, file, line}});
}

}  // namespace replay
