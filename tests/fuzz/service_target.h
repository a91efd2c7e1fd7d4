#pragma once

#include <string>
#include <string_view>

namespace graft::fuzz {

/// The Target for the Python package's protocol: a request on each line, with the sample open as model 1. It gives the
/// first refusal. No request reaches a file outside a temporary folder, names a library, or runs Python.
std::string tryService(std::string_view bytes);

}  // namespace graft::fuzz
