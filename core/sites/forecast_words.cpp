#include "core/base/text.h"
#include "core/sites/cleanup_remedies.h"
#include "core/sites/forecast.h"

namespace graft {

size_t Forecast::stayingCount() const {
  // Several rules may nearly match at one place. The sites that a function's calls become all have its name.
  std::map<NodeId, size_t> byRoot;
  for (const FindingsPtr& findings : staying) {
    std::map<NodeId, size_t> own;
    for (const Site& site : findings->nearMisses) byRoot[site.root] = std::max(byRoot[site.root], ++own[site.root]);
  }
  size_t count = 0;
  for (const auto& [root, sites] : byRoot) count += sites;
  return count;
}

std::string Forecast::headline() const {
  if (!failure.empty()) return "Apply all has no forecast: " + failure;
  if (applied.empty()) return "Apply all has nothing to rewrite";
  if (nodesBefore != nodesAfter) return fmt::format("Apply all: {} → {}", nodesBefore, counted(nodesAfter, "node"));
  size_t rewrites = 0;
  for (const auto& [rule, count] : applied) rewrites += count;
  return fmt::format("Apply all: {}, and still {}", counted(rewrites, "rewrite"), counted(nodesAfter, "node"));
}

std::string Forecast::remainder() const {
  if (staying.empty() && overridableWeights > 0) return "what needs those weights stays unfused";
  if (staying.empty()) return applied.empty() ? "no near miss needs attention" : "no near miss will be left";
  if (applied.empty()) return counted(stayingCount(), "site stays", "sites stay") + " unfused";
  return counted(stayingCount(), "site") + " will stay unfused";
}

std::string Forecast::notice() const {
  if (overridableWeights == 0) return {};
  return fmt::format(
      "{}, so a caller could override {}, and no rule may fold or fuse {}. `--freeze` makes constants of such weights; "
      "in PyTorch, export with `keep_initializers_as_inputs=False`",
      counted(overridableWeights, "weight is also a graph input", "weights are also graph inputs"),
      overridableWeights == 1 ? "it" : "them", overridableWeights == 1 ? "it" : "them");
}

std::string Prospects::headline() const {
  if (takenBy.empty()) return "Apply all leaves this node as it is";
  return "Apply all rewrites this node with `" + join(takenBy, "`, then `") + "`";
}

std::string promiseOf(const Rule& rule, const Site& site) {
  const bool isTaken = site.settledBy == rule.name;
  for (const Remedy& remedy : site.remedies) {
    if (startsWithSet(remedy) || (isTaken && remedy.completes && remedy.kind == Remedy::Kind::Rule))
      return "matches after " + remedy.text();
  }
  return isTaken ? "matches once other rules have run" : "";
}

std::string settlementText(const Rule& rule, const std::string& settledBy, size_t sites) {
  const std::string_view object = sites == 1 ? "it" : "them";
  return settledBy == rule.name ? fmt::format("`{}` takes {} once other rules have run", settledBy, object)
                                : fmt::format("`{}` takes {}", settledBy, object);
}

}  // namespace graft
