#pragma once

#include "core/python/python_module.h"
#include "core/rules/rule.h"

namespace graft {

/// What ties a Rule to its Python. Each of its equations is the line of the same index.
struct PythonRule {
  std::shared_ptr<python::Module> module;
  size_t index = 0;
  /// Of the module's files.
  std::vector<const Source*> sources;
  /// The first line of its check, if it has one.
  std::optional<Span> check;

  Span spanOf(python::Place place) const;
};

/// Its spans lie in the Python. Nothing, and a warning, where Graft can make no pattern of it.
std::optional<Rule> compilePythonRule(PythonRule origin, Diagnostics& diagnostics);

}  // namespace graft
