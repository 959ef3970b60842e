/* Notes a value for `replay blame`, which compares the notes of two builds. A note does nothing but
 * test a flag until a tick is traced, and never enters a replay. Any thread may make one.
 *
 *   REPLAY_NOTE("roll", number);      In C11, or in C99 with GCC or Clang.
 *   replay::note("roll", number);     In C++17, which also has the macro.
 *
 * The value is an integer, a bool, a float or a text, and is evaluated once whether or not a tick
 * is traced. This header is all that a game needs: it links nothing. */
#ifndef REPLAY_NOTE_H
#define REPLAY_NOTE_H

#include <stddef.h>
#include <stdint.h>

enum replay_note_kind {
  REPLAY_NOTE_SIGNED,
  REPLAY_NOTE_UNSIGNED,
  REPLAY_NOTE_BOOL,
  REPLAY_NOTE_FLOAT,
  REPLAY_NOTE_DOUBLE,
  REPLAY_NOTE_TEXT
};

typedef struct replay_note_value {
  int kind;
  uint64_t integer; /* For a text, its length, or UINT64_MAX if a zero ends it. */
  double real;
  const char* text;
} replay_note_value;

/* The tracer finds each switch among the variables of the program and its libraries, by the two
 * numbers. So a game has to export no symbol, and may be stripped. */
#define REPLAY_NOTE_MAGIC UINT64_C(0x9d1c5e7a52706c4e), UINT64_C(0x6f7465b3f08a4d01)
typedef struct replay_note_switch {
  uint64_t magic[2];
  /* Null unless a tick is traced. */
  void (*listen)(void* context, const char* label, int kind, uint64_t integer, double real,
                 const char* text, const char* file, int line, const char* function);
  void* context;
} replay_note_switch;

#ifdef __GNUC__
#define REPLAY_NOTE_INLINE static inline __attribute__((always_inline, unused))
#define REPLAY_NOTE_IS_RARE(condition) __builtin_expect(condition, 0)
#else
#define REPLAY_NOTE_INLINE static inline
#define REPLAY_NOTE_IS_RARE(condition) (condition)
#endif

/* NOLINTBEGIN(modernize-use-nullptr) */
REPLAY_NOTE_INLINE void replay_note_at(const char* label, replay_note_value value, const char* file,
                                       int line, const char* function) {
  static volatile replay_note_switch state = {{REPLAY_NOTE_MAGIC}, NULL, NULL};
  const replay_note_switch now = {{0, 0}, state.listen, NULL};
  if (REPLAY_NOTE_IS_RARE(now.listen != NULL)) {
    now.listen(state.context, label, value.kind, value.integer, value.real, value.text, file, line,
               function);
    /* This read keeps the call from becoming a jump, which would drop its caller from the stack. */
    {
      const uint64_t unused = state.magic[0];
      (void)unused;
    }
  }
}
/* NOLINTEND(modernize-use-nullptr) */

#ifdef __cplusplus

#include <string_view>
#include <type_traits>

#define REPLAY_NOTE(label, value) ::replay::note(label, value)

namespace replay {

template <typename T>
REPLAY_NOTE_INLINE void note(const char* label, const T& value, const char* file = __builtin_FILE(),
                             int line = __builtin_LINE(),
                             const char* function = __builtin_FUNCTION()) {
  replay_note_value noted{};
  if constexpr (std::is_enum_v<T>) {
    noted.kind =
        std::is_signed_v<std::underlying_type_t<T>> ? REPLAY_NOTE_SIGNED : REPLAY_NOTE_UNSIGNED;
    noted.integer = static_cast<uint64_t>(value);
  } else if constexpr (std::is_integral_v<T>) {
    noted.kind = std::is_same_v<T, bool> ? REPLAY_NOTE_BOOL
                 : std::is_signed_v<T>   ? REPLAY_NOTE_SIGNED
                                         : REPLAY_NOTE_UNSIGNED;
    noted.integer = static_cast<uint64_t>(+value);
  } else if constexpr (std::is_floating_point_v<T>) {
    noted.kind = std::is_same_v<T, float> ? REPLAY_NOTE_FLOAT : REPLAY_NOTE_DOUBLE;
    noted.real = static_cast<double>(value);
  } else if constexpr (std::is_convertible_v<T, const char*>) {
    noted = {REPLAY_NOTE_TEXT, UINT64_MAX, 0, value};
  } else {
    const std::string_view text = value;
    noted = {REPLAY_NOTE_TEXT, text.size(), 0, text.empty() ? "" : text.data()};
  }
  replay_note_at(label, noted, file, line, function);
}

}  // namespace replay

#else

#define REPLAY_NOTE_VALUE_OF(name, Type, ...)                           \
  REPLAY_NOTE_INLINE replay_note_value replay_note_##name(Type value) { \
    const replay_note_value noted = {__VA_ARGS__};                      \
    return noted;                                                       \
  }
REPLAY_NOTE_VALUE_OF(signed, int64_t, REPLAY_NOTE_SIGNED, (uint64_t)value, 0, 0)
REPLAY_NOTE_VALUE_OF(unsigned, uint64_t, REPLAY_NOTE_UNSIGNED, value, 0, 0)
REPLAY_NOTE_VALUE_OF(bool, _Bool, REPLAY_NOTE_BOOL, value, 0, 0)
REPLAY_NOTE_VALUE_OF(float, float, REPLAY_NOTE_FLOAT, 0, (double)value, 0)
REPLAY_NOTE_VALUE_OF(double, double, REPLAY_NOTE_DOUBLE, 0, value, 0)
REPLAY_NOTE_VALUE_OF(text, const char*, REPLAY_NOTE_TEXT, UINT64_MAX, 0, value)

#ifdef __GNUC__
#define REPLAY_NOTE_GENERIC __extension__ _Generic
#else
#define REPLAY_NOTE_GENERIC _Generic
#endif

/* clang-format off */
#define REPLAY_NOTE(label, value)                                                     \
  replay_note_at(label,                                                               \
                 REPLAY_NOTE_GENERIC((value),                                         \
                   _Bool: replay_note_bool,                                           \
                   unsigned: replay_note_unsigned, unsigned long: replay_note_unsigned, \
                   unsigned long long: replay_note_unsigned,                          \
                   float: replay_note_float, double: replay_note_double,              \
                   long double: replay_note_double,                                   \
                   char*: replay_note_text, const char*: replay_note_text,            \
                   default: replay_note_signed)(value),                               \
                 __FILE__, __LINE__, __func__)
/* clang-format on */

#endif

#endif
