#pragma once

#include <optional>

#include "background.h"
#include "os/file.h"

namespace replay::test {

/// Headless Chromium, driven through its DevTools protocol with real mouse and key events.
class Browser {
 public:
  Browser();

  void open(const std::string& path);
  /// The value of a JavaScript expression, as text.
  std::string evaluate(const std::string& expression);
  std::string textOf(const std::string& selector);
  /// Waits until the element's text has `text` in it.
  void await(const std::string& selector, const std::string& text);

  /// `across` and `down` are shares of the element's size.
  void click(const std::string& selector, double across = 0.5, double down = 0.5);
  void drag(const std::string& selector, double from, double to);
  void scroll(const std::string& selector, int pixels);
  void type(const std::string& text);
  /// Picks an option of a <select>.
  void choose(const std::string& selector, const std::string& label);

  /// Console messages, exceptions, dialogs, and requests for anything but the page.
  [[nodiscard]] const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  std::string call(const std::string& method, const std::string& parameters = "{}");
  std::string receive();
  void mouse(const std::string& type, const std::string& selector, double across, double down,
             int wheel = 0);

  TempFolder profile_;
  os::Descriptor requests_;
  os::Descriptor answers_;
  std::optional<Background> process_;
  std::string received_;
  std::string session_;
  int calls_ = 0;
  std::vector<std::string> complaints_;
};

}  // namespace replay::test
