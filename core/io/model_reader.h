#pragma once

#include "core/base/file.h"
#include "core/graph/model.h"
#include "core/io/wire.h"

namespace graft {

/// Reads an encoded ModelProto whose external data lies in `folder`, and puts its nodes in order.
/// Values get no facts yet. Throws where the bytes or the graph's structure are broken.
Model decodeModel(wire::Reader& reader, const Path& folder);

}  // namespace graft
