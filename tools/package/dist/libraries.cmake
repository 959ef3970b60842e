# Builds our dependencies as static libraries, from the sources that fetch-sources has put in
# REPLAY_LIBRARY_SOURCES. Each gets the name that find_package or pkg-config would have given it.
# Their own build files would also build programs and libraries that we do not use.

set(from ${REPLAY_LIBRARY_SOURCES})

# replay_library(<name> <source folder> <header folder> <pattern>...)
function(replay_library name folder headers)
  string(REPLACE "::" "_" target ${name})
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "-test\\.c\\+\\+$")
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(${name} ALIAS ${target})
  target_include_directories(${target} SYSTEM PUBLIC ${headers})
  target_compile_options(${target} PRIVATE -w)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
endfunction()

set(capnp ${from}/capnproto/src)
set(names array common debug encoding exception filesystem* hash io list memory mutex arena
          refcount source-location string string-tree table thread time units parse/char)
list(TRANSFORM names APPEND .c++)
replay_library(CapnProto::kj ${capnp}/kj ${capnp} ${names})
set(names any arena blob c++.capnp dynamic layout list message schema schema.capnp schema-loader
          serialize serialize-packed stream.capnp stringify)
list(TRANSFORM names APPEND .c++)
replay_library(CapnProto::capnp ${capnp}/capnp ${capnp} ${names})
replay_library(CapnProto::capnpc ${capnp}/capnp ${capnp} schema-parser.c++ compiler/compiler.c++
               compiler/error-reporter.c++ compiler/g*.c++ compiler/lexer*.c++
               compiler/node-translator.c++ compiler/parser.c++ compiler/type-id.c++)
target_link_libraries(CapnProto_capnp PUBLIC CapnProto::kj)
target_link_libraries(CapnProto_capnpc PUBLIC CapnProto::capnp)
# A schema is compiled once, and optimising its compiler takes minutes.
target_compile_options(CapnProto_capnpc PRIVATE -Og)
set_target_properties(CapnProto_kj CapnProto_capnp CapnProto_capnpc PROPERTIES CXX_STANDARD 17)
if(WIN32)
  # Debian's source lacks this header, which only selects what <windows.h> declares.
  set(lacking ${PROJECT_BINARY_DIR}/generated/kj)
  file(CONFIGURE OUTPUT ${lacking}/kj/win32-api-version.h CONTENT "#define WIN32_LEAN_AND_MEAN\n")
  target_include_directories(CapnProto_kj SYSTEM PUBLIC ${lacking} PRIVATE ${lacking}/kj)
endif()
find_program(CAPNP_EXECUTABLE capnp REQUIRED)
find_program(CAPNPC_CXX_EXECUTABLE capnpc-c++ REQUIRED)
set(CAPNP_INCLUDE_DIRECTORY /usr/include)
include(${from}/capnproto/cmake/CapnProtoMacros.cmake)

replay_library(fmt::fmt ${from}/fmtlib/src ${from}/fmtlib/include format.cc)
replay_library(simdjson::simdjson ${from}/simdjson/singleheader ${from}/simdjson/singleheader
               simdjson.cpp)
replay_library(PkgConfig::zstd ${from}/libzstd/lib ${from}/libzstd/lib
               common/*.c compress/*.c decompress/*.c)
target_compile_definitions(PkgConfig_zstd PRIVATE ZSTD_DISABLE_ASM)
replay_library(PkgConfig::xxhash ${from}/xxhash ${from}/xxhash xxhash.c)
replay_library(PkgConfig::zlib ${from}/zlib ${from}/zlib
               adler32.c crc32.c deflate.c inf*.c trees.c zutil.c)
replay_library(PkgConfig::utf8proc ${from}/utf8proc ${from}/utf8proc utf8proc.c)
target_compile_definitions(PkgConfig_utf8proc PUBLIC UTF8PROC_STATIC)
replay_library(PkgConfig::md ${from}/libmd/src ${from}/libmd/include md5.c sha2.c)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/md/config.h CONTENT "")
target_include_directories(PkgConfig_md PRIVATE ${PROJECT_BINARY_DIR}/generated/md)

# libzip's own build finds out what the system has.
block()
  foreach(option BUILD_SHARED_LIBS BUILD_TOOLS BUILD_REGRESS BUILD_EXAMPLES BUILD_DOC
          LIBZIP_DO_INSTALL ENABLE_BZIP2 ENABLE_LZMA ENABLE_COMMONCRYPTO ENABLE_GNUTLS
          ENABLE_MBEDTLS ENABLE_OPENSSL ENABLE_WINDOWS_CRYPTO)
    set(${option} OFF CACHE BOOL "")
  endforeach()
  set(ZLIB_INCLUDE_DIR ${from}/zlib)
  set(ZLIB_LIBRARY PkgConfig::zlib)
  add_library(ZLIB::ZLIB INTERFACE IMPORTED)
  target_link_libraries(ZLIB::ZLIB INTERFACE PkgConfig::zlib)
  set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)
  set(CMAKE_MESSAGE_LOG_LEVEL ERROR)
  set(CMAKE_WARN_DEPRECATED OFF)
  add_subdirectory(${from}/libzip ${PROJECT_BINARY_DIR}/libzip EXCLUDE_FROM_ALL SYSTEM)
endblock()
target_compile_options(zip PRIVATE -w)
add_library(PkgConfig::zip ALIAS zip)

# Header-only, so Debian's copies serve any system. They are copied, because the rest of
# /usr/include would hide the target system's own headers.
set(copied ${PROJECT_BINARY_DIR}/generated/debian)
file(COPY /usr/include/CLI /usr/include/toml++ /usr/include/libretro-common/libretro.h
     DESTINATION ${copied})
add_library(toml_headers INTERFACE IMPORTED)
target_include_directories(toml_headers INTERFACE ${copied})
add_library(CLI11::CLI11 INTERFACE IMPORTED)
target_include_directories(CLI11::CLI11 INTERFACE ${copied})
set(LIBRETRO_INCLUDE_DIR ${copied})

if(NOT WIN32)
  include(ExternalProject)
  set(prefix ${PROJECT_BINARY_DIR}/ncurses)
  ExternalProject_Add(ncurses SOURCE_DIR ${from}/ncurses PREFIX ${prefix}
    CONFIGURE_COMMAND <SOURCE_DIR>/configure CC=${CMAKE_C_COMPILER} CFLAGS=-O1\ -fPIC
      --prefix=${prefix} --enable-widec --without-ada --without-cxx --without-cxx-binding
      --without-debug --without-gpm --without-manpages --without-progs --without-tests
      --disable-db-install --with-default-terminfo-dir=/usr/share/terminfo
      --with-terminfo-dirs=/etc/terminfo:/lib/terminfo:/usr/share/terminfo
    BUILD_COMMAND make -C include COMMAND make -C ncurses
    INSTALL_COMMAND make -C include install COMMAND make -C ncurses install
    BUILD_BYPRODUCTS ${prefix}/lib/libncursesw.a
    LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON LOG_OUTPUT_ON_FAILURE ON)
  file(MAKE_DIRECTORY ${prefix}/include/ncursesw)
  add_library(PkgConfig::ncurses INTERFACE IMPORTED)
  target_include_directories(PkgConfig::ncurses INTERFACE ${prefix}/include ${prefix}/include/ncursesw)
  target_compile_definitions(PkgConfig::ncurses INTERFACE NCURSES_WIDECHAR=1)
  target_link_libraries(PkgConfig::ncurses INTERFACE ${prefix}/lib/libncursesw.a)
  add_dependencies(PkgConfig::ncurses ncurses)
endif()

if(REPLAY_BUILD_TESTS)
  set(gtest /usr/src/googletest/googletest)
  set(gmock /usr/src/googletest/googlemock)
  replay_library(GTest::gtest ${gtest}/src "${gtest}/include;${gtest}" gtest-all.cc)
  replay_library(GTest::gtest_main ${gtest}/src ${gtest}/include gtest_main.cc)
  replay_library(GTest::gmock ${gmock}/src "${gmock}/include;${gmock}" gmock-all.cc)
  target_link_libraries(GTest_gtest_main PUBLIC GTest::gtest)
  target_link_libraries(GTest_gmock PUBLIC GTest::gtest)
  target_compile_options(GTest_gtest PRIVATE -O0)
  target_compile_options(GTest_gmock PRIVATE -O0)
endif()
