# What `cmake --install` and CPack give.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(dependencies.cmake)

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(share ${CMAKE_INSTALL_DATADIR})
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/replay)

# Exports <target>... as one set, which the package's config file loads or leaves out.
function(replay_export set)
  foreach(target IN LISTS ARGN)
    string(REGEX REPLACE "^replay_" "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    # Debian's package config for Cap'n Proto can be loaded only once, so that is left to the game.
    get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    string(REGEX REPLACE "CapnProto::([a-z]+)"
           "$<BUILD_INTERFACE:CapnProto::\\1>$<INSTALL_INTERFACE:PkgConfig::\\1>" links "${links}")
    set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${links})
  endforeach()
  install(TARGETS ${ARGN} EXPORT replay-${set} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT replay-${set} NAMESPACE replay:: DESTINATION ${config_folder})
endfunction()

# Relative to itself, so that a tarball works wherever it is unpacked.
function(replay_pkg_config name description libraries modules)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
             BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE to_headers)
  list(TRANSFORM libraries PREPEND -l)
  list(JOIN libraries " " libraries)
  list(JOIN modules ", " modules)
  configure_file(replay.pc.in ${name}.pc @ONLY)
  install(FILES ${here}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

replay_dependencies(library replay_replay)
replay_dependencies(convert replay_convert)
replay_dependencies(cli replay_cli)
replay_pkg_config(replay "Record and play replays from C++"
                  "${library_archives}" "${library_modules}")
replay_pkg_config(replay-convert "Read and write replays in every format from C++"
                  "${convert_archives}" "${convert_modules}")
replay_pkg_config(replay-cli "The replay program, to link with games of your own"
                  "${cli_archives}" "${cli_modules}")
replay_pkg_config(replay-c "Record and read replays from C" replay_c "")

list(REMOVE_ITEM cli_layers ${library_layers} ${convert_layers})
list(REMOVE_ITEM convert_layers ${library_layers})
replay_export(c replay replay_headers replay_c)
set_target_properties(replay PROPERTIES EXPORT_NAME program)
replay_export(library ${library_layers})
replay_export(convert ${convert_layers})
replay_export(cli ${cli_layers})
configure_file(replay-config.cmake.in replay-config.cmake @ONLY)
write_basic_package_version_file(replay-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${here}/replay-config.cmake ${here}/replay-config-version.cmake
              ${replay_SOURCE_DIR}/libreplay/replay_tests.cmake
        DESTINATION ${config_folder})

install(DIRECTORY ${replay_SOURCE_DIR}/libreplay/include/ TYPE INCLUDE)
install(DIRECTORY ${replay_SOURCE_DIR}/formats/ DESTINATION ${share}/replay/formats
        FILES_MATCHING PATTERN *.capnp PATTERN *.md PATTERN conformance EXCLUDE)
install(DIRECTORY ${replay_SOURCE_DIR}/docs TYPE DOC)
# The manual links to these.
install(DIRECTORY ${replay_SOURCE_DIR}/formats TYPE DOC
        FILES_MATCHING PATTERN *.capnp PATTERN *.md PATTERN conformance EXCLUDE)
install(DIRECTORY ${replay_SOURCE_DIR}/tools/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/tools)
install(PROGRAMS ${replay_SOURCE_DIR}/tools/replay_dask.py DESTINATION ${share}/replay)
install(DIRECTORY ${replay_SOURCE_DIR}/libreplay/bindings DESTINATION ${share}/replay
        PATTERN __pycache__ EXCLUDE)
install(FILES ${replay_SOURCE_DIR}/LICENSE TYPE DOC)

file(GLOB manual_sources CONFIGURE_DEPENDS manual/*.cpp)
add_executable(write-manual ${manual_sources})
target_link_libraries(write-manual PRIVATE replay_cli fmt::fmt)
target_compile_definitions(write-manual PRIVATE REPLAY_VERSION="${PROJECT_VERSION}")
target_compile_options(write-manual PRIVATE -O0)
set_target_properties(write-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${here})
set(manuals replay.1 replay.bash _replay replay.fish)
add_custom_command(OUTPUT ${manuals} COMMAND write-manual ${manuals} DEPENDS write-manual)
add_custom_target(manual ALL DEPENDS ${manuals})
install(FILES ${here}/replay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/replay.bash DESTINATION ${share}/bash-completion/completions RENAME replay)
install(FILES ${here}/_replay DESTINATION ${share}/zsh/vendor-completions)
install(FILES ${here}/replay.fish DESTINATION ${share}/fish/vendor_completions.d)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Replay project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Replay toolkit for deterministic games")
  set(CPACK_PACKAGE_DESCRIPTION "Records, compares, cuts, converts and re-simulates replays.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "/build[^/]*/")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The program loads it only when a stack needs names, so dpkg-shlibdeps cannot see it.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libdw1)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # What it takes to link the static libraries.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pkg-config, capnproto, libcapnp-dev, libfmt-dev, \
libsimdjson-dev, libxxhash-dev, libzstd-dev, libzip-dev, zlib1g-dev, libmd-dev, libncurses-dev, \
libutf8proc-dev")
  include(CPack)
endif()
