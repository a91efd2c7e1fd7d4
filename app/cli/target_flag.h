// What `--target` adds to the commands.
#pragma once

#include "app/cli/commands.h"
#include "core/project/project.h"

namespace graft::cli {

/// Null without the option.
TargetPtr targetOf(const Options& options);

/// How a project's model stands to its target, if it has one.
class TargetFit {
 public:
  explicit TargetFit(Project& project);

  /// Why the model is not one for the target; empty if it is.
  const std::string& objection() const { return objection_; }
  /// A command's JSON object, with `unsupported`.
  std::string addTo(std::string json) const;
  /// A section of a command's text.
  void print() const;

 private:
  TargetPtr target_;
  std::vector<Unsupported> nodes_;
  std::string objection_;
};

}  // namespace graft::cli
