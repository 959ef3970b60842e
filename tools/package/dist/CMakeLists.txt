# What the archives of tools/dist hold.

set(root ${replay_SOURCE_DIR})
install(TARGETS replay replay_c RUNTIME DESTINATION bin LIBRARY DESTINATION lib
        ARCHIVE DESTINATION lib)
foreach(header replay.h fields.h fields_builder.h fields_types.h note.h)
  install(FILES ${root}/libreplay/include/replay/${header} DESTINATION include/replay)
endforeach()
# Schemas import this, and `replay convert --schema` looks for it here.
install(FILES ${REPLAY_LIBRARY_SOURCES}/capnproto/src/capnp/c++.capnp DESTINATION include/capnp)
install(DIRECTORY ${root}/libreplay/bindings ${root}/sample_replays DESTINATION .
        PATTERN __pycache__ EXCLUDE PATTERN js EXCLUDE)
install(DIRECTORY ${root}/tools/examples DESTINATION tools PATTERN __pycache__ EXCLUDE
        PATTERN own_loop EXCLUDE)
install(FILES ${root}/LICENSE README.txt DESTINATION .)
install(DIRECTORY ${root}/formats DESTINATION . FILES_MATCHING PATTERN *.md PATTERN *.capnp
        PATTERN conformance EXCLUDE)

# The manual's links have to follow the bindings and the header out of libreplay/.
install(DIRECTORY ${root}/docs DESTINATION .)
install(CODE [[
  file(GLOB pages ${CMAKE_INSTALL_PREFIX}/docs/*.md)
  foreach(page IN LISTS pages)
    file(READ ${page} text)
    string(REPLACE "(../libreplay/" "(../" text "${text}")
    file(WRITE ${page} "${text}")
  endforeach()
]])

function(replay_licence name file)
  install(FILES ${file} DESTINATION licences RENAME ${name}.txt)
endfunction()
set(licences capnproto/LICENSE.txt fmtlib/LICENSE.rst libmd/COPYING libzip/LICENSE libzstd/LICENSE
             simdjson/debian/copyright utf8proc/LICENSE.md xxhash/LICENSE zlib/LICENSE)
if(WIN32)
  replay_licence(mingw-w64 /usr/share/doc/mingw-w64-common/copyright)
else()
  list(APPEND licences ncurses/COPYING)
endif()
foreach(licence IN LISTS licences)
  string(REGEX MATCH "^[^/]+" name ${licence})
  replay_licence(${name} ${REPLAY_LIBRARY_SOURCES}/${licence})
endforeach()
# Debian's file names the Apache licence, but does not hold it.
replay_licence(simdjson-apache ${REPLAY_LIBRARY_SOURCES}/simdjson/LICENSE)
replay_licence(cli11 /usr/share/doc/libcli11-dev/copyright)
replay_licence(tomlplusplus /usr/share/doc/libtomlplusplus-dev/copyright)
replay_licence(gcc-runtime /usr/share/doc/gcc-12-base/copyright)

file(READ ${LIBRETRO_INCLUDE_DIR}/libretro.h header LIMIT 4096)
string(FIND "${header}" "#ifndef" end)
string(SUBSTRING "${header}" 0 ${end} notice)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/libretro.txt "${notice}")
replay_licence(libretro ${CMAKE_CURRENT_BINARY_DIR}/libretro.txt)
