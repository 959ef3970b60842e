cmake_minimum_required(VERSION 3.21)
# Cap'n Proto's package config needs C enabled to find libatomic.
project(replay VERSION 0.1.0 LANGUAGES C CXX)

option(REPLAY_BUILD_PROGRAM "Build the program, and not only what a game links to record"
       ${PROJECT_IS_TOP_LEVEL})
option(REPLAY_BUILD_TESTS "Build the tests, examples and benchmark" ${PROJECT_IS_TOP_LEVEL})
option(REPLAY_FUZZ "Build replay-fuzz, which needs the flags of the fuzz preset" OFF)
option(REPLAY_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  include(tools/scripts/ccache.cmake)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds would round differently from one processor to the next.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps that cannot happen inside std::string (its bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(REPLAY_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# A game that fetches this project may have found it already, and twice is an error on Debian.
if(NOT TARGET CapnProto::capnp)
  find_package(CapnProto CONFIG REQUIRED)
endif()
find_package(fmt CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
if(REPLAY_BUILD_PROGRAM)
  pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
  pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
  pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)
  pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
  find_path(LIBRETRO_INCLUDE_DIR libretro.h PATH_SUFFIXES libretro-common REQUIRED)
endif()

# Where the tests and the benchmark find things. Real games' files stay outside the project.
get_filename_component(corpus ../shared/corpus ABSOLUTE)
set(REPLAY_CORPUS ${corpus} CACHE PATH "Real games' replays, for the tests and the benchmark")
set(replay_locations REPLAY_CORPUS="${REPLAY_CORPUS}" REPLAY_SOURCE="${PROJECT_SOURCE_DIR}"
                     REPLAY_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/replay")

include(libreplay/layers.cmake)
include(libreplay/replay_tests.cmake)
replay_precompile(replay_library_headers)
add_subdirectory(libreplay)
if(NOT REPLAY_BUILD_PROGRAM)
  return()
endif()
add_subdirectory(tools)
add_subdirectory(tools/package)

if(REPLAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
