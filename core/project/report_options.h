#pragma once

#include <optional>

#include "core/io/destination.h"
#include "core/report/measurements.h"

namespace graft {

struct ReportOptions {
  /// From reportDestination().
  Destination destination;
  /// The command that makes the report again from its folder. Without one, Graft words it.
  std::optional<std::string> command;
  /// Otherwise long lists are cut short.
  bool listsAll = false;
  Measurements measured;
};

}  // namespace graft
