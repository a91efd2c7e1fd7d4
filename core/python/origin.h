// Which Python code may run. It does only where the user has named it, and never because a file does.
#pragma once

#include <optional>
#include <string>

namespace graft::python {

/// "rules.py", "rules.py:NAME" or "package.module:NAME".
struct Choice {
  /// The file or the module.
  std::string origin;
  /// Empty for all of its rules.
  std::string name;

  /// Nothing for an item of a RuleChoice that is no Python.
  static std::optional<Choice> of(const std::string& item);
};

bool isFile(const std::string& origin);

/// Lets the Python of this item run in this process, if it is any. Call it only on the user's own word.
void trust(const std::string& item);
void trustOrigin(const std::string& origin);
bool isTrusted(const std::string& origin);
/// `origin` if it is trusted, or else the trusted file that has its name in another folder. Empty if there is none.
std::string trustedNamesake(const std::string& origin);

}  // namespace graft::python
