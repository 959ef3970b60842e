#include "cli/pages/page_file.h"

#include <fmt/format.h>

#include "cli/print/words.h"
#include "os/file.h"

namespace replay::cli {

void PageFile::write(Context& context, const std::string& html, const std::string& input,
                     const std::string& headline) const {
  const auto file = path == "-" ? os::standardOutput() : os::createAtomically(path, overwrites);
  file->write(asBytes(html));
  file->commit();
  if (!announces) return;
  if (!context.json)
    return context.console.line(
        fmt::format("{}: {}. {}", file->name(), formatSize(html.size()), headline));
  context.console.json([&](Members& members) {
    members.add("file", input).add("output", path).add("finding", headline);
  });
}

}  // namespace replay::cli
