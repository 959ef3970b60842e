#pragma once

#include "replay/io.h"
#include "replay/model.h"

namespace replay {

/// Answers the line protocol's requests until `input` ends. What the model throws becomes an
/// answer. If `create` throws, that is the greeting, and is then thrown again. Meanwhile this
/// process prints the stack of a crash or a hang.
void serveModel(const std::function<std::unique_ptr<Model>()>& create, std::unique_ptr<Input> input,
                Output& output);

/// The same, but without making this process report its crashes and hangs.
void answerRequests(const std::function<std::unique_ptr<Model>()>& create,
                    std::unique_ptr<Input> input, Output& output);

/// For a caller that cannot wait for input. It answers each line that the result is given, and
/// `output` has to outlive that.
std::function<void(std::string_view)> lineAnswerer(
    const std::function<std::unique_ptr<Model>()>& create, Output& output);

}  // namespace replay
