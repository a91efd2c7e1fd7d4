// Finds what would bring a near miss closer, by doing it at that site, searching again, and undoing it.
#pragma once

#include <map>
#include <set>

#include "core/match/impact.h"
#include "core/match/site.h"
#include "core/sites/context_classes.h"

namespace graft {

/// The nodes that stand in the way of conversions, for the opsets that were asked about.
class Obstacles {
 public:
  explicit Obstacles(Model& model) : model_(model) {}

  bool allows(int opset, const ContextClasses* classes);
  /// Returns whether an answer changed.
  bool follow(const Impact& impact);
  void forget() { byOpset_.clear(); }

 private:
  Model& model_;
  std::map<int, std::set<NodeId>> byOpset_;
};

/// It serves while the model stays as it is, apart from its own trials.
class RemedyFinder {
 public:
  /// A trial takes in the nodes up to so far above those that it concerns.
  static constexpr int margin = 3;

  struct Match {
    const Rule* rule;
    const Site* site;
  };
  using Removers = std::function<std::vector<Match>(NodeId)>;

  struct Result {
    std::vector<Remedy> remedies;
    /// The nodes that the result rests on, with the matches that remove them. They may repeat.
    std::vector<NodeId> concerned;
  };

  /// With `classes`, sites that are alike share their trials.
  RemedyFinder(Model& model, Rules helpers, Removers removers, Obstacles& obstacles, const ContextClasses* classes)
      : model_(model),
        helpers_(std::move(helpers)),
        removers_(std::move(removers)),
        obstacles_(obstacles),
        classes_(classes) {}

  Result find(const Rule& rule, const Site& site);

 private:
  /// A rule to apply first, and where.
  struct Prerequisite {
    const Rule* rule = nullptr;
    std::vector<NodeId> roots;
  };
  /// By the rule's name.
  using Prerequisites = std::map<std::string_view, Prerequisite>;

  Prerequisites prerequisitesFor(const Site& site, std::vector<NodeId>& concerned) const;
  std::vector<int64_t> likenessOf(const Rule& rule, const Site& site, const Prerequisites& prerequisites) const;
  std::vector<Remedy> tryAll(const Rule& rule, const Site& site, const Prerequisites& prerequisites);

  Model& model_;
  Rules helpers_;
  Removers removers_;
  Obstacles& obstacles_;
  const ContextClasses* classes_;
  std::map<std::vector<int64_t>, std::vector<Remedy>> known_;
};

}  // namespace graft
