#pragma once

#include "core/base/file.h"
#include "core/graph/model.h"
#include "core/io/wire.h"

namespace graft {

/// Reads an encoded ModelProto whose external data lies in `folder`, and puts its nodes in order.
/// Only initializers get their types yet. Throws where the bytes are broken; a broken graph has `faults`.
Model decodeModel(wire::Reader& reader, const Path& folder);

}  // namespace graft
