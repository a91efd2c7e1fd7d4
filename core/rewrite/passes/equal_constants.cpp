// Lets the readers of equal constants in one graph share the first of them.
#include <absl/hash/hash.h>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

class EqualConstants : public Pass {
 public:
  using Pass::Pass;

  bool hasMemory() const override { return true; }
  bool onlyExchangesEqualConstants() const override { return true; }

  std::optional<PassSite> find(NodeId id) override {
    const std::vector<ValueId>& inputs = model()[id].inputs;
    std::optional<PassSite> site;
    for (size_t slot = 0; slot < inputs.size(); ++slot) {
      if (!inputs[slot] || !model()[inputs[slot]].constant) continue;
      const Occurrence first = firstEqual({id, inputs[slot]});
      if (first.value == inputs[slot]) continue;
      // It names no witness: each change of a common constant's first reader would renew thousands of sites.
      if (!site) site = PassSite{{id}, inputs, false};
      site->values[slot] = first.value;
    }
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
  Occurrence firstEqual(Occurrence read) {
    const Value& value = model()[read.value];
    const size_t key = absl::HashOf(value.constant->fingerprint(), value.graph);
    for (const Occurrence earlier : memory().recall(key)) {
      if (sameValue(model(), earlier.value, read.value) && model()[earlier.value].graph == value.graph) return earlier;
    }
    memory().remember(key, read);
    return read;
  }
};

}  // namespace

std::unique_ptr<Pass> makeEqualConstants(const Model& model) { return std::make_unique<EqualConstants>(model); }

}  // namespace graft
