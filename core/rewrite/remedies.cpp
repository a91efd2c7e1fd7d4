// Finds what would bring a near miss closer, by doing it, searching again, and undoing it.
#include <map>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/graph/queries.h"
#include "core/match/closeness.h"
#include "core/match/matcher.h"
#include "core/rewrite/convert_opset.h"
#include "core/rewrite/driver.h"
#include "core/rewrite/survey.h"

namespace graft {
namespace {

struct Patient {
  const Rule* rule;
  Site* site;
  /// The root's output, which outlives the root.
  ValueId result;
};

void retry(const Model& model, const Patient& patient, Remedy remedy, const Pattern* asIfShared = nullptr) {
  const NodeId root = model[patient.result].producer;
  if (!root) return;
  const std::vector<Difference>& before = patient.site->differences;
  Matcher matcher(model, *patient.rule);
  std::optional<Attempt> after = matcher.match(root, {.asIfShared = asIfShared});
  if (!after && before.size() > 1)
    after = matcher.nearest(root, {.budget = differenceBudget(*patient.rule), .asIfShared = asIfShared});
  if (!after || after->faults.size() >= before.size()) return;
  remedy.completes = after->faults.empty();
  addOnce(patient.site->remedies, remedy);
}

/// The nodes that compute the inputs of `node`, as far as a constant's arithmetic usually reaches.
std::vector<NodeId> computingInputsOf(const Model& model, NodeId node) {
  constexpr size_t mostNodes = 32;
  std::vector<NodeId> cone{node};
  for (size_t i = 0; i < cone.size() && cone.size() < mostNodes; ++i) {
    if (model[cone[i]].op.is("Shape")) continue;
    for (const ValueId input : model[cone[i]].inputs) {
      if (input && model[input].producer && !model[input].constant) addOnce(cone, model[input].producer);
    }
  }
  cone.erase(cone.begin());
  return cone;
}

class RemedyFinder {
 public:
  RemedyFinder(Model& model, std::vector<Findings>& all, const Rules& helpers)
      : model_(model), all_(all), helpers_(helpers) {
    for (const Findings& findings : all) rules_.push_back(findings.rule);
    for (const Rule* helper : helpers) addOnce(rules_, helper);
    byRule_.resize(rules_.size());
    for (size_t i = 0; i < all.size(); ++i) {
      for (const Site& match : all[i].matches) {
        for (const NodeId node : match.removed) removers_.emplace(node, std::pair(i, match.root));
      }
    }
  }

  void run(const std::stop_token& stop) {
    for (Findings& findings : all_) {
      for (Site& site : findings.nearMisses) {
        throwIfStopped(stop);
        for (const Difference& difference : site.differences)
          consider({findings.rule, &site, firstOutput(model_[site.root])}, difference);
      }
    }
    for (const auto& [opset, patients] : byOpset_) {
      throwIfStopped(stop);
      tryOpset(opset, patients);
    }
    for (size_t i = 0; i < rules_.size(); ++i) {
      throwIfStopped(stop);
      if (byRule_[i].patients.empty()) continue;
      std::vector<Edit> edits = applyAt(model_, *rules_[i], std::move(byRule_[i].roots)).edits;
      const Trial trial(model_, edits);
      if (edits.empty()) continue;
      for (const Patient& patient : byRule_[i].patients)
        retry(model_, patient, {.kind = Remedy::Kind::Rule, .name = rules_[i]->name});
    }
  }

 private:
  struct Attempts {
    std::vector<NodeId> roots;
    std::vector<Patient> patients;
  };

  void plan(size_t rule, const Patient& patient, const std::vector<NodeId>& roots) {
    Attempts& attempts = byRule_[rule];
    append(attempts.roots, roots);
    if (attempts.patients.empty() || attempts.patients.back().site != patient.site)
      attempts.patients.push_back(patient);
  }

  void consider(const Patient& patient, const Difference& difference) {
    using enum DifferenceKind;
    if (difference.kind == Opset) {
      if (difference.neededOpset > 0) byOpset_[difference.neededOpset].push_back(patient);
      return;
    }
    if (difference.kind == OtherUse) {
      retry(model_, patient,
            {.kind = Remedy::Kind::Shared, .name = model_[difference.node].op.name(), .span = difference.pattern->span},
            difference.pattern);
    }
    if (difference.kind == NotConstant || difference.kind == Unproven) {
      for (size_t i = 0; i < rules_.size(); ++i) {
        if (contains(helpers_, rules_[i])) plan(i, patient, computingInputsOf(model_, difference.node));
      }
    }
    // Another rule may take away the node to blame, the other user, or a node that makes two equal values look
    // different.
    std::vector<NodeId> culprits{difference.kind == OtherUse ? difference.other : difference.node};
    if (difference.kind == Binding || difference.kind == NotConstant || difference.kind == MissingNode) {
      for (const ValueId input : model_[difference.node].inputs)
        culprits.push_back(input ? model_[input].producer : NodeId());
    }
    for (const NodeId culprit : culprits) {
      for (auto [entry, end] = removers_.equal_range(culprit); entry != end; ++entry)
        plan(entry->second.first, patient, {entry->second.second});
    }
  }

  void tryOpset(int opset, const std::vector<Patient>& patients) {
    std::vector<Edit> edits;
    try {
      edits.push_back(convertOpset(model_, opset));
    } catch (const Error&) {
      return;  // The model cannot be converted, so that is no remedy.
    }
    const Trial trial(model_, edits);
    for (const Patient& patient : patients) retry(model_, patient, {Remedy::Kind::Opset, opset});
  }

  Model& model_;
  std::vector<Findings>& all_;
  const Rules& helpers_;
  Rules rules_;
  /// For each node, the rule and root of the matches that remove it.
  std::unordered_multimap<NodeId, std::pair<size_t, NodeId>> removers_;
  std::map<int, std::vector<Patient>> byOpset_;
  std::vector<Attempts> byRule_;
};

}  // namespace

void findRemedies(Model& model, std::vector<Findings>& all, const Rules& helpers, const std::stop_token& stop) {
  RemedyFinder(model, all, helpers).run(stop);
}

}  // namespace graft
