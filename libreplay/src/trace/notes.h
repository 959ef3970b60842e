#pragma once

// The tracer's side of <replay/note.h>.

#include <functional>
#include <mutex>

#include "trace/trace.h"

namespace replay {

/// Receives the notes of every module in this process. A thread of the game may still be making a
/// note when listening ends, so keep this object for as long as the game.
class NoteListener {
 public:
  /// The stack holds only the note's own place.
  using Receive = std::function<void(TracedValue, Stack)>;

  /// Notes are on while it lasts. `receive` is called in the note's thread, for one at a time.
  class Listening {
   public:
    Listening(NoteListener& listener, Receive receive);
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;
    ~Listening();

   private:
    NoteListener& listener_;
  };

 private:
  static void onNote(void* context, const char* label, int kind, std::uint64_t integer, double real,
                     const char* text, const char* file, int line, const char* function) noexcept;
  void setReceiver(Receive receive);

  std::mutex mutex_;
  Receive receive_;
};

}  // namespace replay
