// What Apply all would leave, found by doing it to a copy of the model.
#pragma once

#include "core/rules/library.h"
#include "core/sites/edit_remedies.h"
#include "core/sites/incremental_matcher.h"

namespace graft {

struct Forecast {
  /// Whether any of the rules rewrites.
  bool hasRewrites = false;
  size_t nodesBefore = 0, nodesAfter = 0;
  /// How often each rule would be applied.
  std::map<std::string, size_t> applied;
  /// Why there is no forecast, if there is none.
  std::string failure;
  /// Matches that would be left, and why.
  std::vector<std::string> warnings;
  /// The near misses that would remain, for each rule that has any.
  std::vector<FindingsPtr> staying;
  /// How many weights no rule may use, because they are also graph inputs.
  size_t overridableWeights = 0;
  /// The edits after which it would do more.
  std::vector<EditAdvice> edits;

  size_t stayingCount() const;
  /// "Apply all: 460 → 78 nodes".
  std::string headline() const;
  /// "2 sites will stay unfused".
  std::string remainder() const;
  /// About the overridable weights; empty if there are none.
  std::string notice() const;
};

/// The answer to "why not here?".
struct Prospects {
  /// Those that match, then those that will, and then the closest.
  std::vector<Closest> attempts;
  /// The rules that would rewrite the node, and then what they make of it.
  std::vector<std::string> takenBy;
  /// The near misses that would remain there.
  std::vector<Closest> staying;
  /// The edits that would make matches of those.
  std::vector<EditAdvice> edits;

  /// "Apply all rewrites this node with `ort_rotary`".
  std::string headline() const;
};

/// Makes one forecast. It is made where the model may be read, and may then go to another thread: it never touches the
/// model again. Call run(), and then one of the other two, with what was found in that model.
class Forecaster {
 public:
  /// The library and the rules must outlive it, and what it returns.
  Forecaster(const Model& model, Rules rules, const Library& library);
  Forecaster(const Forecaster&) = delete;
  Forecaster& operator=(const Forecaster&) = delete;
  ~Forecaster();

  void run(const std::stop_token& stop);
  /// Replaces the findings with ones in which near misses are marked as settled, and have the remedies that start with
  /// `cleanup`.
  Forecast settle(std::vector<FindingsPtr>& findings, const std::stop_token& stop);
  /// The same for the attempts at one node.
  Prospects settle(NodeId node, std::vector<Closest> attempts, const std::stop_token& stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// What findSites() finds, settled, with the forecast that does so.
struct Outlook {
  std::vector<Findings> findings;
  Forecast forecast;
  /// Freeing its copy of a large model takes a while, which a program that ends next can save.
  std::shared_ptr<const Forecaster> spent;
};
Outlook outlookOf(Model& model, const Rules& rules, const Library& library, const std::stop_token& stop = {});

/// "`ort_rotary` takes it", for near misses of `rule`.
std::string settlementText(const Rule& rule, const std::string& settledBy, size_t sites = 1);
/// For a near miss that other rules make a match: "matches after `cleanup`". Else empty.
std::string promiseOf(const Rule& rule, const Site& site);

}  // namespace graft
