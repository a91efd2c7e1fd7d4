#pragma once

#include <memory>
#include <string>

namespace graft {

/// An immutable string whose copies share their bytes. It takes half the room of a std::string.
class SharedString {
 public:
  SharedString() = default;
  SharedString(std::string text)  // NOLINT(google-explicit-constructor): it stands in for a string.
      : text_(text.empty() ? nullptr : std::make_shared<const std::string>(std::move(text))) {}

  const std::string& text() const {
    static const std::string none;
    return text_ ? *text_ : none;
  }
  bool empty() const { return !text_; }

 private:
  std::shared_ptr<const std::string> text_;
};

}  // namespace graft
