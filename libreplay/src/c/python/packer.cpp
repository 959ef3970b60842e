// The entry points of the Python binding's _packer.py. They are no part of the C interface.

#include "../calls.h"
#include "core/packed.h"
#include "state_reader.h"

using namespace replay;
using python::Object;

namespace {

/// A plain state with fewer values stays JSON text, and so has no history unless that is asked for.
constexpr std::size_t fewestPackedValues = 1000;

}  // namespace

struct replay_python_packer {
  replay_python_packer(void* const* functions, Object* binding, Object* error)
      : python{[functions](const char*) mutable { return *functions++; }},
        errorType(error),
        reader(python, binding) {}

  python::Interpreter python;
  Object* errorType;
  python::StateReader reader;
  std::string buffer;
  JsonWriter text;

  /// Empty for a small value that the module json can write.
  std::string_view packed(Object* value, bool isKey = false) {
    const python::ValueTree& tree = reader.read(value, isKey);
    return reader.isJson() && tree.values.size() < fewestPackedValues ? "" : pack(tree, buffer);
  }

  /// What `work` returns, as new bytes. After a failure it is null, and Python's exception is set.
  template <typename Work>
  Object* bytesFrom(Work work) {
    Object* result = nullptr;
    const std::optional<Message> failure = failureOf([&] {
      const std::string_view bytes = work();
      result = python.newBytes(bytes.data(), static_cast<python::Interpreter::Size>(bytes.size()));
    });
    if (failure && python.raised() == nullptr) python.raise(errorType, failure->text.c_str());
    reader.releaseObjects();
    return result;
  }
};

extern "C" {

/// Writes the names of the functions of Python that a packer needs, with a space after each.
REPLAY_API int replay_python_functions(char* names, size_t size) {
  return c::attempt([&] {
    std::string all;
    const python::Interpreter listed{[&](const char* name) -> void* {
      all += std::string(name) + ' ';
      return nullptr;
    }};
    names[all.copy(names, size - 1)] = 0;
  });
}

/// Takes their addresses in that order. It borrows `binding` and `error_type` until it is closed.
/// It needs the GIL.
REPLAY_API replay_python_packer* replay_python_open(void* const* functions, Object* binding,
                                                    Object* error_type) {
  return c::attempt<replay_python_packer*>(
      nullptr, [&] { return new replay_python_packer(functions, binding, error_type); });
}

// These four need the GIL too.

REPLAY_API Object* replay_python_pack(replay_python_packer* packer, Object* value) {
  return packer->bytesFrom([&] { return packer->packed(value); });
}

REPLAY_API Object* replay_python_print(replay_python_packer* packer, Object* value) {
  return packer->bytesFrom(
      [&] { return packed::textOf(asBytes(packer->packed(value)), packer->text); });
}

REPLAY_API Object* replay_python_print_key(replay_python_packer* packer, Object* key) {
  return packer->bytesFrom(
      [&] { return packed::textOf(asBytes(packer->packed(key, true)), packer->text); });
}

REPLAY_API Object* replay_python_check_keys(replay_python_packer* packer, Object* value) {
  return packer->bytesFrom([&] {
    packer->reader.read(value);
    packer->reader.requireDistinctKeys();
    return "ok";
  });
}

REPLAY_API void replay_python_close(replay_python_packer* packer) { delete packer; }

}  // extern "C"
