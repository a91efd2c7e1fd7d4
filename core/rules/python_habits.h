// What people write in a rule because they would in Python. The grammar reads it as an operator of another domain.
#pragma once

#include "core/graph/op.h"
#include "core/rules/diagnostic.h"

namespace graft {

/// Whether Python code knows a module by this name, so that a domain of that name needs quotes.
bool isPythonModule(const std::string& domain);
/// Reports `op.Relu` or `np.all`, and returns whether it did.
bool rejectModuleName(Op op, Span span, Diagnostics& diagnostics);
/// The same for `m.lower` or `x.shape`, where what stands before the dot cannot be a domain.
bool rejectMember(Op op, Span span, Diagnostics& diagnostics);

}  // namespace graft
