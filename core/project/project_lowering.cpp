// A project's opset and target.
#include "core/history/actions/choose_target.h"
#include "core/history/actions/convert.h"
#include "core/history/rule_cache.h"
#include "core/project/lower_on_opening.h"

namespace graft {
namespace {

/// The context of an action that brings its rules as text.
struct CompilingContext {
  explicit CompilingContext(const std::stop_token& stop = {}) { context.stop = stop; }

  RuleCache cache;
  ActionContext context{[this](const RuleList& list) { return cache.compile(list); }};
};

}  // namespace

void lowerOnOpening(Model& model, const OpenOptions& options) {
  CompilingContext own;
  if (options.target) {
    ChooseTargetAction(options.target).perform(model, own.context);
    // No further, so that the rules find what they would in fitToTarget().
    LowerAction({LoweringScope::Kind::Opset}, loweringRules(options.rules)).perform(model, own.context);
  } else if (options.opset) {
    ConvertAction(*options.opset, loweringRules(options.rules)).perform(model, own.context);
  }
}

bool Project::convertOpset(int opset, const std::stop_token& stop) {
  CompilingContext own(stop);
  return workspace_.perform(std::make_shared<ConvertAction>(opset, loweringRules(rules())), own.context);
}

bool Project::chooseTarget(TargetPtr target) {
  ActionContext context;
  return workspace_.perform(std::make_shared<ChooseTargetAction>(std::move(target)), context);
}

bool Project::lower(LoweringScope scope, const std::stop_token& stop) {
  CompilingContext own(stop);
  return workspace_.perform(std::make_shared<LowerAction>(scope, loweringRules(rules())), own.context);
}

// The rules come before most of the lowering, which would take apart the patterns that they can fuse for the target.
bool Project::fitToTarget(const Rules& rules, const std::stop_token& stop) {
  const size_t start = workspace_.position();
  try {
    lower({LoweringScope::Kind::Opset}, stop);
    apply(rules, stop);
    if (lower({}, stop)) apply(rules, stop);
  } catch (...) {
    goTo(start);
    throw;
  }
  return workspace_.position() > start;
}

std::vector<Unsupported> Project::unsupported(const std::stop_token& stop) {
  RuleCache cache;
  return findUnsupported(
      workspace_.borrowModel(), rules(), [&] { return cache.compile(loweringRules(rules())); }, stop);
}

}  // namespace graft
