#pragma once

// The functions of CPython that read a state. The binding looks them up in its own process, so the
// library needs no header or library of Python's.

#include <cstddef>
#include <functional>

namespace replay::python {

struct Object;

/// Thrown when a function has failed, and has set Python's exception.
struct Raised {};

/// Each function is in the stable ABI of Python 3.10, and 3.9 exports it too. They need the GIL.
struct Interpreter {
  using Size = std::ptrdiff_t;
  /// A class's way to list what an object refers to, and the number of its slot.
  using Traverse = int (*)(Object*, int (*visit)(Object*, void*), void* argument);
  static constexpr int traverseSlot = 71;

  /// An address that converts to any function's type.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };

  /// Gives the address of each function below, in their order.
  std::function<void*(const char* name)> lookup;

  void (*retain)(Object*) = Symbol{lookup("Py_IncRef")};
  void (*release)(Object*) = Symbol{lookup("Py_DecRef")};
  void (*raise)(Object* type, const char*) = Symbol{lookup("PyErr_SetString")};
  int (*hasRaised)(Object* type) = Symbol{lookup("PyErr_ExceptionMatches")};
  Object* (*raised)() = Symbol{lookup("PyErr_Occurred")};
  void (*clearRaised)() = Symbol{lookup("PyErr_Clear")};

  // These return a new reference, or null after a failure.
  Object* (*member)(Object*, const char*) = Symbol{lookup("PyObject_GetAttrString")};
  Object* (*attribute)(Object*, Object* name) = Symbol{lookup("PyObject_GenericGetAttr")};
  Object* (*dictOf)(Object*, void*) = Symbol{lookup("PyObject_GenericGetDict")};
  Object* (*call)(Object*, ...) = Symbol{lookup("PyObject_CallFunctionObjArgs")};
  Object* (*newBytes)(const char*, Size) = Symbol{lookup("PyBytes_FromStringAndSize")};

  int (*setAttribute)(Object*, Object* name, Object*) = Symbol{lookup("PyObject_GenericSetAttr")};

  // These lend what they give, and run no code of the game's.
  Size (*listSize)(Object*) = Symbol{lookup("PyList_Size")};
  Object* (*listItem)(Object*, Size) = Symbol{lookup("PyList_GetItem")};
  Size (*tupleSize)(Object*) = Symbol{lookup("PyTuple_Size")};
  Object* (*tupleItem)(Object*, Size) = Symbol{lookup("PyTuple_GetItem")};
  Size (*dictSize)(Object*) = Symbol{lookup("PyDict_Size")};
  int (*nextItem)(Object*, Size*, Object** key, Object** value) = Symbol{lookup("PyDict_Next")};
  const char* (*utf8)(Object*, Size*) = Symbol{lookup("PyUnicode_AsUTF8AndSize")};
  int (*bytes)(Object*, char**, Size*) = Symbol{lookup("PyBytes_AsStringAndSize")};
  void* (*slotOf)(Object* type, int slot) = Symbol{lookup("PyType_GetSlot")};
  int (*isTrue)(Object*) = Symbol{lookup("PyObject_IsTrue")};
  double (*real)(Object*) = Symbol{lookup("PyFloat_AsDouble")};
  long long (*integer)(Object*, int* overflow) = Symbol{lookup("PyLong_AsLongLongAndOverflow")};
  unsigned long long (*natural)(Object*) = Symbol{lookup("PyLong_AsUnsignedLongLong")};
};

}  // namespace replay::python
