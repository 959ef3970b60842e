# Joins the files of page/ into the source of one string, and adds that to replay_report.
set(page ${CMAKE_CURRENT_LIST_DIR}/page)
# A page that fetches nothing cannot import, so the modules become one script. Each comes after
# those that it imports, and no two may declare the same name.
set(modules dom sorted numbers packing clock view search command_text paths row_list heading
            code_places groups finding_table finding transport chart lanes timeline samples shapes
            pictures state_track state_rows state_filter state_tree plot command_store command_list
            players chat main)
set(SCRIPT "")
foreach(module IN LISTS modules)
  file(READ ${page}/${module}.js text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND SCRIPT "${text}")
endforeach()
file(GLOB parts ${page}/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
file(READ ${page}/page.css STYLE)
file(READ ${page}/page.html html)
string(REPLACE "/*STYLE*/" "${STYLE}" html "${html}")
string(REPLACE "/*SCRIPT*/" "${SCRIPT}" html "${html}")
# MSVC takes no string literal of this length, so the page is a list of characters.
string(HEX "${html}" html)
string(REGEX REPLACE "(................................)" "\\1\n" html "${html}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," html "${html}")
file(CONFIGURE OUTPUT page_template.cpp @ONLY CONTENT [[
#include <string_view>
namespace replay::report {
constexpr char characters[] = {
@html@};
extern const std::string_view pageTemplate{characters, sizeof characters};
}
]])
target_sources(replay_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
