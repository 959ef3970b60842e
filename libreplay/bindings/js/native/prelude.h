#pragma once

// Every file of the library is compiled with this first. It adds what Emscripten's libc++ lacks.

#include <version>

// The library takes the iterators of these two for pointers, as they are with other compilers.
#undef _LIBCPP_ABI_USE_WRAP_ITER_IN_STD_ARRAY
#undef _LIBCPP_ABI_USE_WRAP_ITER_IN_STD_STRING_VIEW

#include <charconv>

namespace std {

from_chars_result from_chars(const char* first, const char* last, float& number);
from_chars_result from_chars(const char* first, const char* last, double& number);

}  // namespace std
