// What the fuzzers do with their bytes. core/findings_test runs the same on what they have found.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace graft::fuzz {

/// Returns the message with which Graft refused the bytes, or nothing. It throws, or crashes, only for a fault.
using Target = std::string (*)(std::string_view bytes);

/// By name.
const std::map<std::string, Target>& targets();

}  // namespace graft::fuzz
