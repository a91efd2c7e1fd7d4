// Lets the readers of equal constants in one graph share the first of them.
#include "core/base/algorithm.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

class EqualConstants : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    PassSite site{{id}, model()[id].inputs, false};
    for (ValueId& input : site.values) {
      if (input && model()[input].constant) input = firstEqual(input);
    }
    if (site.values == model()[id].inputs) return std::nullopt;
    return site;
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    const std::vector<ValueId> old = model()[site.nodes[0]].inputs;
    for (uint32_t slot = 0; slot < old.size(); ++slot) {
      if (old[slot] == site.values[slot]) continue;
      transaction.setInput(site.nodes[0], slot, site.values[slot]);
      transaction.edit().replaced.push_back({old[slot], site.values[slot]});
    }
    transaction.removeUnused(old);
  }

 private:
  ValueId firstEqual(ValueId id) {
    const Value& value = model()[id];
    std::vector<ValueId>& bucket = seen_[hashCombine(value.constant->fingerprint(), value.graph.index)];
    std::erase_if(bucket, [&](ValueId other) { return !model()[other].constant; });
    for (const ValueId other : bucket) {
      if (other == id || (model()[other].graph == value.graph && model()[other].constant->sameAs(*value.constant)))
        return other;
    }
    return bucket.emplace_back(id);
  }

  std::unordered_map<size_t, std::vector<ValueId>> seen_;
};

}  // namespace

std::unique_ptr<Pass> makeEqualConstants(const Model& model) { return std::make_unique<EqualConstants>(model); }

}  // namespace graft
