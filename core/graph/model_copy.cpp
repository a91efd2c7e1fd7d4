#include "core/base/parallel.h"
#include "core/graph/model.h"

namespace graft {
namespace {

template <class Entity>
std::vector<std::unique_ptr<Entity>> copiesOf(const std::vector<std::unique_ptr<Entity>>& all) {
  std::vector<std::unique_ptr<Entity>> copies(all.size());
  forEachBlockInParallel(all.size(), [&](size_t i) { copies[i] = std::make_unique<Entity>(*all[i]); });
  return copies;
}

}  // namespace

Model Model::copy() const {
  Model result;
  result.irVersion = irVersion;
  result.target = target;
  result.hadExternalData = hadExternalData;
  result.files = files;
  result.faults = faults;
  result.extra = extra;
  result.nodes_ = copiesOf(nodes_);
  result.values_ = copiesOf(values_);
  result.graphs_ = copiesOf(graphs_);
  result.byOp_ = byOp_;
  result.functions_ = functions_;
  result.names_ = names_.copy();
  result.nodeCount_ = nodeCount_;
  result.weightBytes_ = weightBytes_;
  return result;
}

}  // namespace graft
