cmake_minimum_required(VERSION 3.21)
# Cap'n Proto's package config needs C enabled to find libatomic.
project(replay VERSION 0.3.0 LANGUAGES C CXX)

option(REPLAY_BUILD_PROGRAM "Build the program, and not only what a game links to record"
       ${PROJECT_IS_TOP_LEVEL})
option(REPLAY_BUILD_TESTS "Build the tests, examples and benchmark" ${PROJECT_IS_TOP_LEVEL})
option(REPLAY_FUZZ "Build replay-fuzz, which needs the flags of the fuzz preset" OFF)
option(REPLAY_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
set(REPLAY_LIBRARY_SOURCES "" CACHE PATH "Build the dependencies from the sources here, as tools/dist does")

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

if(MINGW)
  # Cap'n Proto's templates need more sections than a plain object file can hold.
  add_compile_options(-Wa,-mbig-obj)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX _WIN32_WINNT=0x0A00)
endif()

find_package(Threads REQUIRED)
if(REPLAY_LIBRARY_SOURCES)
  include(tools/package/dist/libraries.cmake)
else()
  include(libreplay/find_libraries.cmake)
endif()

if(MSVC)
  add_compile_options(/W3 /utf-8 /bigobj /fp:precise)
else()
  # Fused multiply-adds would round differently from one processor to the next.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                      -ffp-contract=off)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps that cannot happen inside std::string (its bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(REPLAY_WARNINGS_AS_ERRORS)
  add_compile_options($<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
endif()

# Where the tests and the benchmark find things. Real games' files stay outside the project.
get_filename_component(corpus ../shared/corpus ABSOLUTE)
set(REPLAY_CORPUS ${corpus} CACHE PATH "Real games' replays, for the tests and the benchmark")
set(replay_locations REPLAY_CORPUS="${REPLAY_CORPUS}" REPLAY_SOURCE="${PROJECT_SOURCE_DIR}"
                     REPLAY_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/replay${CMAKE_EXECUTABLE_SUFFIX}")

include(libreplay/layers.cmake)
include(libreplay/replay_tests.cmake)
replay_precompile(replay_library_headers)
add_subdirectory(libreplay)
if(NOT REPLAY_BUILD_PROGRAM)
  return()
endif()
add_subdirectory(tools)
if(REPLAY_LIBRARY_SOURCES)
  add_subdirectory(tools/package/dist)
else()
  add_subdirectory(tools/package)
endif()

if(REPLAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
