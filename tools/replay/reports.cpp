#include "cli/reports.h"

#include "cli/print/remedies.h"
#include "convert/formats.h"
#include "core/buffered_input.h"
#include "core/error_from.h"
#include "os/own_process.h"
#include "os/paths.h"

namespace replay::cli {

bool ReportForm::mayReplace(const std::string& path) const {
  return os::sizeOf(path) == 0 || recognises(asText(BufferedInput(os::openInput(path)).peek(512)));
}

Reports::Reports(const Arguments& arguments, const std::vector<std::string>& words) {
  for (const Option& option : arguments.options()) {
    if (option.report == nullptr) continue;
    for (std::size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
      if (words[at].starts_with(option.names + "=")) {
        files_.push_back({words[at].substr(option.names.size() + 1), option.report});
      } else if (words[at] == option.names && at + 1 < words.size()) {
        files_.push_back({words[at + 1], option.report});
      }
    }
  }
  // A pipe keeps no old report, and the other names are mistakes.
  std::erase_if(files_, [](const File& file) {
    return file.path.empty() || file.path.starts_with('-') || os::isSpecialFile(file.path) ||
           formatOfPath(file.path) != nullptr;
  });
}

void Reports::show(const Message& problem) {
  for (File& file : files_) {
    errorFrom([&] {
      if (file.written && file.written != os::stampOf(file.path)) return;
      if (!file.form->mayReplace(file.path)) return;
      os::writeFile(file.path, file.form->ofProblem(forUser(problem)));
      file.written = os::stampOf(file.path);
    });
  }
}

void Reports::keepAsPrivateAs(const std::string& input) {
  for (File& file : files_) {
    if (file.written != os::stampOf(file.path)) continue;
    // The results will replace this file, and take its permissions.
    os::makeAsPrivateAs(input, file.path);
    file.written = os::stampOf(file.path);
  }
}

}  // namespace replay::cli
