#include "app/cli/target_flag.h"

#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/history/target_file.h"
#include "core/report/json_unsupported.h"

namespace graft::cli {

TargetPtr targetOf(const Options& options) {
  if (!options.target) return nullptr;
  if (options.target->empty()) fail("the target's path is empty");
  TargetPtr target = loadTarget(*options.target);
  if (options.opset && options.opset != target->opset)
    fail("--opset is {}, but the target {} has opset {}", *options.opset, *options.target, target->opset);
  return target;
}

TargetFit::TargetFit(Project& project) : target_(project.model().target), nodes_(project.unsupported()) {
  if (!nodes_.empty()) {
    objection_ = "the target cannot run " + counted(nodes_.size(), "node");
  } else if (target_ && project.model().opset() != target_->opset) {
    objection_ = fmt::format("the model has opset {}, and the target {}", project.model().opset(), target_->opset);
  }
}

std::string TargetFit::addTo(std::string json) const {
  if (target_) return withUnsupported(json, nodes_);
  return json;
}

void TargetFit::print() const {
  if (!target_) return;
  if (objection_.empty()) printLine(paint(Tone::Good, fmt::format("✓ the target {} has every node", target_->name)));
  const std::vector<std::vector<size_t>> groups = groupUnsupported(nodes_);
  const std::vector<std::string> lines = describeUnsupported(nodes_);
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool isStuck = nodes_[groups[i][0]].step == Unsupported::Step::None;
    printLine((isStuck ? paint(Tone::Bad, "✗ ") : paint(Tone::Near, "↓ ")) + plain(lines[i]));
  }
}

}  // namespace graft::cli
