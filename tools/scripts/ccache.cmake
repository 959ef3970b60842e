# Compiles through ccache if it is installed. To do without it, configure with
# -DCMAKE_CXX_COMPILER_LAUNCHER= (an empty value).

find_program(CCACHE_PROGRAM ccache)
if(NOT CCACHE_PROGRAM OR DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
  # Without these, ccache refuses every file that uses a precompiled header.
  CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime
  # Without this, it reads the whole precompiled header (about 100 MB) again for every file.
  CCACHE_INODECACHE=1
  # Makes paths relative, so that checkouts in different folders share their results.
  CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
  ${CCACHE_PROGRAM})

# Clang refuses a cached precompiled header if the timestamps stored in it are out of date.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
