# Joins the files of page/ into the source of one string, and adds that to replay_report.
set(page ${CMAKE_CURRENT_LIST_DIR}/page)
set(parts page.html page.css support.js finding.js timeline.js commands.js map.js main.js)
set(SCRIPT "")
foreach(part IN LISTS parts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page}/${part})
  if(part MATCHES "\\.js$")
    file(READ ${page}/${part} text)
    string(APPEND SCRIPT "${text}")
  endif()
endforeach()
file(READ ${page}/page.css STYLE)
file(READ ${page}/page.html html)
string(REPLACE "/*STYLE*/" "${STYLE}" html "${html}")
string(REPLACE "/*SCRIPT*/" "${SCRIPT}" html "${html}")
file(CONFIGURE OUTPUT page_template.cpp @ONLY CONTENT [[
#include <string_view>
namespace replay::report {
extern const std::string_view pageTemplate = R"page(@html@)page";
}
]])
target_sources(replay_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
