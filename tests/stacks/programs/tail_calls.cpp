// Prints the addresses of some stacks, one a line, as the program's file counts them. It is
// compiled once with LEAVES and once without, so that some calls go to another unit.

#include <execinfo.h>

#include <array>
#include <cstdio>

extern "C" const char __ehdr_start[];  // NOLINT: the linker gives this name.

[[gnu::noinline]] void leaf(int value);
[[gnu::noinline]] void left(int value);
[[gnu::noinline]] void right(int value);
extern volatile int sink;

#ifdef LEAVES

volatile int sink = 0;

void leaf(int value) {
  std::array<void*, 16> calls;
  const int count = ::backtrace(calls.data(), calls.size());
  for (int index = 0; index < count; ++index)
    std::printf("%td ", static_cast<const char*>(calls[index]) - 1 - __ehdr_start);
  sink = value + std::puts("");
}
void left(int value) { leaf(value + 1); }
void right(int value) { leaf(value * 3); }

#else

namespace {

[[gnu::noinline]] void inner(int value) { left(value + 2); }
[[gnu::always_inline]] inline void inlined(int value) { inner(value + 3); }
[[gnu::noinline]] void outer(int value) { inlined(value + 4); }
[[gnu::noinline]] void either(int value) { value > 0 ? left(value) : right(value); }

void (*volatile pointer)(int) = [](int value) {
  leaf(value);
  sink = 1;
};
[[gnu::noinline]] void maybeIndirect(int value) { value > 0 ? pointer(value) : left(value); }

}  // namespace

int main() {
  outer(sink);
  either(sink);
  maybeIndirect(sink > 0 ? 1 : 0);
  sink = 0;
}

#endif
