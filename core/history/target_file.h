// A target as a file. docs/devices.md gives the layout; what a release read, later ones must read.
#pragma once

#include "core/base/file.h"
#include "core/ops/target.h"

namespace graft {

class Field;

constexpr int targetFormatVersion = 1;

/// Throws an Error that names the file and what is wrong in it. Without a name of its own, it has the file's.
TargetPtr loadTarget(const Path& path);
/// The same for the text of a file that stands at `path`.
TargetPtr parseTarget(std::string_view text, const Path& path);

/// From the object that is the whole of such a file, and a part of a recipe.
Target readTarget(const Field& json);
/// An operator as such an object names it.
std::string storedNameOf(Op op);
/// Its inverse, up to where the domain ends.
Op operatorStoredAs(std::string_view name);

}  // namespace graft
