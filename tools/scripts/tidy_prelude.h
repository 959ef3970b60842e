#pragma once

// The lint script includes this before every file. Cap'n Proto 0.9's blob.h uses these two
// operators but leaves them for the compiler to derive, which recent versions of Clang refuse.

#ifdef __cplusplus
namespace kj {

class StringPtr;
bool operator==(const char* a, const StringPtr& b);
bool operator!=(const char* a, const StringPtr& b);

}  // namespace kj
#endif
