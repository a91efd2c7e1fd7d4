#include "core/python/origin.h"

#include <absl/strings/ascii.h>

#include <mutex>

#include "core/base/algorithm.h"
#include "core/base/file.h"

namespace graft::python {
namespace {

std::mutex mutex;

std::vector<std::string>& trusted() {
  static auto& origins = *new std::vector<std::string>;
  return origins;
}

std::string identityOf(const std::string& origin) { return isFile(origin) ? resolved(origin).string() : origin; }

bool isModuleName(const std::string& text) {
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  return !text.empty() && text[0] != '.' && std::ranges::all_of(text, fits) && extensionOf(text) != ".graft";
}

}  // namespace

bool isFile(const std::string& origin) { return extensionOf(origin) == ".py"; }

std::optional<Choice> Choice::of(const std::string& item) {
  if (isFile(item)) return Choice{item};
  const size_t colon = item.rfind(':');
  if (colon == std::string::npos || stampOf(item)) return std::nullopt;
  Choice choice{item.substr(0, colon), item.substr(colon + 1)};
  const bool isModule = isModuleName(choice.origin) && isModuleName(choice.name);
  return isFile(choice.origin) || isModule ? std::optional(std::move(choice)) : std::nullopt;
}

void trust(const std::string& item) {
  if (const std::optional<Choice> choice = Choice::of(item)) trustOrigin(choice->origin);
}

void trustOrigin(const std::string& origin) {
  const std::scoped_lock lock(mutex);
  addOnce(trusted(), identityOf(origin));
}

bool isTrusted(const std::string& origin) {
  const std::scoped_lock lock(mutex);
  return contains(trusted(), identityOf(origin));
}

std::string trustedNamesake(const std::string& origin) {
  if (isTrusted(origin)) return origin;
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find_if(trusted(), [&](const std::string& other) {
    return isFile(other) && Path(other).filename() == Path(origin).filename();
  });
  return found == trusted().end() ? std::string() : *found;
}

}  // namespace graft::python
