// Results as JSON. docs/command-line.md gives the layouts; a field, once released, keeps its name and meaning.
#pragma once

#include "core/diff/diff.h"
#include "core/history/replay.h"
#include "core/match/trace.h"
#include "core/report/measurements.h"
#include "core/report/summary.h"
#include "core/rules/library.h"
#include "core/sites/forecast.h"
#include "core/verify/examples.h"

namespace graft {

constexpr int jsonFormatVersion = 1;

/// One rule's closest attempt at one node.
struct Explanation {
  const Rule* rule;
  Site site;
  std::vector<TraceStep> trace;
};

/// Takes the sites of the attempts.
std::vector<Explanation> explanationsOf(const Model& model, Prospects& prospects, bool withTraces);

std::string findingsJson(const std::vector<Findings>& all, const std::vector<std::string>& faults = {},
                         const Forecast* forecast = nullptr);
std::string explanationsJson(const std::string& node, const std::string& scope,
                             const std::vector<Explanation>& explanations, const Prospects* prospects = nullptr);
std::string applyJson(const Workspace& workspace, const Verification& verification,
                      const std::vector<std::string>& warnings, const Measurements& measured, bool saved,
                      const ReplayOutcome* replay = nullptr);
std::string diffJson(const ModelDiff& diff, const std::optional<Verification>& verification,
                     const std::vector<std::string>& faults = {});
std::string renderingJson(size_t boxes, size_t sites);
std::string verificationJson(const Verification& verification);
std::string summaryJson(const ModelSummary& summary);
std::string rulesJson(const Rules& rules, const std::vector<const RuleSet*>& sets);
std::string errorJson(const std::string& message);

}  // namespace graft
