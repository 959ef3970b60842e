# Finds the system's copies of our dependencies.

# A game that fetches this project may have found it already, and twice is an error on Debian.
if(NOT TARGET CapnProto::capnp)
  find_package(CapnProto CONFIG REQUIRED)
endif()
find_package(fmt CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
# Some builds of xxHash can choose the processor's widest instructions when they run.
include(CheckLibraryExists)
check_library_exists("${xxhash_LINK_LIBRARIES}" XXH3_64bits_dispatch "" REPLAY_XXHASH_DISPATCHES)
if(NOT REPLAY_BUILD_PROGRAM)
  return()
endif()

find_package(CLI11 CONFIG REQUIRED)
# Its headers are enough, so the program needs no library of it when it runs.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
add_library(toml_headers INTERFACE IMPORTED)
target_include_directories(toml_headers INTERFACE ${TOML_INCLUDE_DIR})
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)
find_path(LIBRETRO_INCLUDE_DIR libretro.h PATH_SUFFIXES libretro-common REQUIRED)
if(NOT WIN32)
  pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
endif()
if(REPLAY_BUILD_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
