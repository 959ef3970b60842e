#include "browser.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "core/json.h"
#include "core/json_writer.h"

namespace replay::test {
namespace {

std::string asJson(std::string_view text) { return JsonWriter().value(text).text(); }

std::string elementAt(const std::string& selector) {
  return fmt::format("document.querySelector({})", asJson(selector));
}

/// The end that is read, then the one that is written.
std::pair<os::Descriptor, os::Descriptor> newPipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) os::failWithErrno("a pipe", "create it");
  return {os::Descriptor(ends[0]), os::Descriptor(ends[1])};
}

bool isComplaint(const std::string& event) {
  const std::string method = jsonAt(event, "method");
  if (method == "Network.requestWillBeSent") {
    return jsonAt(event, "params/type") != "Document" &&
           !jsonAt(event, "params/request/url").starts_with("data:");
  }
  return method == "Runtime.exceptionThrown" || method == "Runtime.consoleAPICalled" ||
         method == "Log.entryAdded" || method == "Page.javascriptDialogOpening";
}

}  // namespace

Browser::Browser() {
  auto [theirRequests, requests] = newPipe();
  auto [answers, theirAnswers] = newPipe();
  requests_ = std::move(requests);
  answers_ = std::move(answers);
  process_.emplace(profile_,
                   fmt::format("chromium --headless --disable-gpu --disable-quic --no-first-run "
                               "--disable-background-networking --disable-component-update "
                               "--disable-sync --host-resolver-rules='MAP * ~NOTFOUND' "
                               "--user-data-dir=. --window-size=1280,1200 "
                               "--remote-debugging-pipe {}",
                               ::geteuid() == 0 ? "--no-sandbox" : ""),
                   std::vector{theirRequests.number(), theirAnswers.number()});
  theirAnswers = os::Descriptor();
  const std::string target =
      jsonAt(call("Target.createTarget", R"({"url":"about:blank"})"), "targetId");
  session_ = jsonAt(
      call("Target.attachToTarget", fmt::format(R"({{"targetId":"{}","flatten":true}})", target)),
      "sessionId");
  for (const std::string domain : {"Runtime", "Log", "Network", "Page"}) call(domain + ".enable");
}

std::string Browser::receive() {
  while (received_.find('\0') == std::string::npos) {
    std::array<char, 1 << 16> piece{};
    const ssize_t count = ::read(answers_.number(), piece.data(), piece.size());
    if (count <= 0) throw std::runtime_error("Chromium ended:\n" + process_->output());
    received_.append(piece.data(), count);
  }
  std::string message = received_.substr(0, received_.find('\0'));
  received_.erase(0, message.size() + 1);
  return message;
}

std::string Browser::call(const std::string& method, const std::string& parameters) {
  JsonWriter out;
  out.beginObject().member("id", ++calls_).member("method", method).key("params").raw(parameters);
  if (!session_.empty()) out.member("sessionId", session_);
  const std::string request = out.endObject().text() + '\0';
  if (::write(requests_.number(), request.data(), request.size()) < 0) {
    os::failWithErrno("Chromium", "write to it");
  }
  for (JsonDocument document;;) {
    const std::string message = receive();
    const Json& json = document.parse(message);
    if (json.find("error") != nullptr) throw std::runtime_error(message);
    if (json.find("id") != nullptr) return std::string(json.get("result").raw());
    if (isComplaint(message)) complaints_.push_back(message);
  }
}

void Browser::open(const std::string& path) {
  call("Page.navigate", fmt::format(R"({{"url":{}}})", asJson("file://" + path)));
  await("#found", "command");
}

std::string Browser::evaluate(const std::string& expression) {
  const std::string source = asJson("String(" + expression + ")");
  return jsonAt(call("Runtime.evaluate", fmt::format(R"({{"expression":{}}})", source)),
                "result/value");
}

std::string Browser::textOf(const std::string& selector) {
  return evaluate(elementAt(selector) + "?.textContent");
}

void Browser::await(const std::string& selector, const std::string& text) {
  eventually([&] { return textOf(selector).find(text) != std::string::npos; },
             [&] {
               return fmt::format("{} has no \"{}\" but \"{}\"\n{}", selector, text,
                                  textOf(selector), complaints_.empty() ? "" : complaints_[0]);
             });
}

void Browser::mouse(const std::string& type, const std::string& selector, double across,
                    double down, int wheel) {
  const std::string place = evaluate(fmt::format(
      R"((it => {{
        it.scrollIntoView({{block: "nearest"}});
        const box = it.getBoundingClientRect();
        return `"x":${{box.x + box.width * {}}},"y":${{box.y + box.height * {}}}`;
      }})({}))",
      across, down, elementAt(selector)));
  call("Input.dispatchMouseEvent",
       fmt::format(R"({{"type":"{}",{},"button":"left","clickCount":1,"deltaX":0,"deltaY":{}}})",
                   type, place, wheel));
}

void Browser::click(const std::string& selector, double across, double down) {
  for (const char* type : {"mousePressed", "mouseReleased"}) mouse(type, selector, across, down);
}

void Browser::drag(const std::string& selector, double from, double to) {
  mouse("mousePressed", selector, from, 0.5);
  for (const char* type : {"mouseMoved", "mouseReleased"}) mouse(type, selector, to, 0.5);
}

void Browser::scroll(const std::string& selector, int pixels) {
  mouse("mouseWheel", selector, 0.5, 0.5, pixels);
}

void Browser::type(const std::string& text) {
  call("Input.insertText", fmt::format(R"({{"text":{}}})", asJson(text)));
}

void Browser::choose(const std::string& selector, const std::string& label) {
  evaluate(fmt::format(R"((it => {{
        it.selectedIndex = [...it.options].findIndex((option) => option.text.includes({}));
        it.dispatchEvent(new Event("change"));
      }})({}))",
                       asJson(label), elementAt(selector)));
}

}  // namespace replay::test
