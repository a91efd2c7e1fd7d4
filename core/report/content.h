// What a report says, whatever its format.
#pragma once

#include "core/report/report.h"
#include "core/report/summary.h"

namespace graft::report {

struct SiteLine {
  std::string node, scope;
  /// What was done there, or what is wrong there.
  std::string note;
};

/// The first few of `count` sites.
struct SiteSample {
  size_t count = 0;
  std::vector<SiteLine> first;
};

struct CauseEntry {
  std::string text;
  SiteSample sites;
  std::vector<Figure> figures;
  /// For settled near misses: the rule, and a sentence that says so.
  std::string settledBy, settlement;
  /// Of the conditions that fail at the first site.
  std::vector<ConditionPart> parts;
};

struct RuleEntry {
  std::string name, doc;
  /// Without its examples. Empty for a pass.
  std::string text;
  /// Empty for a built-in rule.
  std::string file;
  bool lossy = false;

  /// Where it was applied, or else where it matches.
  SiteSample sites;
  int64_t nodeChange = 0;
  std::vector<Figure> figures;

  /// The first count includes the second.
  size_t nearMisses = 0, settled = 0;
  std::vector<CauseEntry> causes;
  std::vector<std::string> advice;
};

struct StepEntry {
  std::string title;
  size_t rewrites = 0, nodesBefore = 0, nodesAfter = 0;
  std::optional<Verification> verification;
  /// Of an edit by hand.
  std::vector<std::string> changes;
};

struct Content {
  enum class Kind : uint8_t { Rewrite, Diff, Match };
  Kind kind;
  const ReportRequest& request;
  /// The most items that a list shows.
  size_t most = 0;

  ModelSummary before;
  std::optional<ModelSummary> after;
  std::vector<StepEntry> steps;
  /// The rules that were applied, the commonest first; and the rules that find something in the model as it is now.
  std::vector<RuleEntry> applied, found;

  /// Of the model as it is now.
  std::vector<Figure> overview;
  const Forecast* forecast = nullptr;
  /// The near misses that Apply all would leave.
  std::vector<RuleEntry> staying;

  const ModelDiff* diff = nullptr;
  /// For the diff's first groups.
  std::vector<std::vector<Figure>> groupFigures;
};

std::string htmlOf(const Content& content);
std::string markdownOf(const Content& content);
std::string jsonOf(const Content& content);

}  // namespace graft::report
