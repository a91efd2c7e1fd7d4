// ONNX Runtime's own operators. No library lists their schemas, so Graft keeps a table of the common ones.
#pragma once

#include "core/ops/schema.h"

namespace graft {

constexpr std::string_view runtimeDomain = "com.microsoft";

/// As of ONNX Runtime 1.24. All are of version 1. One of them stands in the standard domain.
const std::vector<Schema>& runtimeSchemas();

/// Null for an operator that is not in the table.
const Schema* runtimeSchema(Op op);

/// Whether it is one of the table's.
bool isRuntimes(const Schema& schema);

}  // namespace graft
