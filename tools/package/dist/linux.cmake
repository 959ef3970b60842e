# Builds for any x86-64 Linux with glibc 2.17 or later, with the compiler that tools/dist installs.
get_filename_component(tools ${CMAKE_CURRENT_LIST_DIR}/../../../build-portable/compiler/bin ABSOLUTE)
set(CMAKE_C_COMPILER ${tools}/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${tools}/x86_64-conda-linux-gnu-g++)
# Debian and its relatives keep libretro's cores in a folder of this name.
set(REPLAY_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
# With conda-forge's own specs, the results would look for libraries in the compiler's folder.
file(GLOB specs ${tools}/../lib/gcc/*/*/builtin.specs)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -specs=${specs}")
endforeach()
