#pragma once

#include "core/rules/library.h"

namespace graft {

/// A Markdown page that lists the built-in sets, and each built-in rule under its file.
std::string ruleCatalogue(const Library& library);

}  // namespace graft
