// Turns the engine's types, which change from release to release, into those of the installed header.
#include "core/api/graft.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/workspace.h"
#include "core/io/model_file.h"
#include "core/rules/library.h"
#include "core/sites/findings.h"
#include "core/verify/check_options.h"
#include "core/verify/inputs.h"

namespace graft::api {
namespace {

template <class Work>
auto withPublicErrors(Work work) {
  try {
    return work();
  } catch (const graft::Error& error) {
    throw Error(error.what());
  }
}

Difference differenceOf(const graft::Difference& from) {
  return {std::string(nameOf(from.kind)), from.nodeName,    from.expected,     from.found, from.message,
          from.span.source->name,         from.span.line(), from.span.column()};
}

Site siteOf(const graft::Site& from) {
  Site site{.nodes = from.nodeNames, .scope = from.scope, .differences = mapped(from.differences, differenceOf)};
  for (const Binding& binding : from.bindings) site.bindings[binding.name] = binding.text;
  return site;
}

Findings findingsOf(const graft::Findings& from) {
  return {from.rule->name, mapped(from.matches, siteOf), mapped(from.nearMisses, siteOf), from.gaveUp};
}

Verdict::Result resultOf(Verification::Result result) {
  switch (result) {
    case Verification::Result::Same: return Verdict::Result::Same;
    case Verification::Result::Different: return Verdict::Result::Different;
    case Verification::Result::Drift: return Verdict::Result::Drift;
    case Verification::Result::Inconclusive: return Verdict::Result::Inconclusive;
    case Verification::Result::NotChecked: break;
  }
  return Verdict::Result::NotChecked;
}

}  // namespace

std::string_view version() { return GRAFT_VERSION; }

struct Rules::State {
  template <class Choose>
  static std::shared_ptr<const State> of(Choose choose) {
    return withPublicErrors([&] {
      auto state = std::make_shared<State>();
      state->rules = choose(state->library);
      if (state->library.diagnostics().errorCount() > 0) fail("{}", state->library.diagnostics().render());
      return state;
    });
  }

  Library library;
  graft::Rules rules;
};

Rules::Rules(std::in_place_t, std::shared_ptr<const State> state) : state_(std::move(state)) {}

Rules::Rules(const std::vector<std::string>& names, const std::vector<std::string>& skipped)
    : state_(State::of([&](Library& library) { return library.choose({names, skipped}); })) {}

Rules Rules::fromText(const std::string& text, const std::string& name) {
  return {std::in_place, State::of([&](Library& library) { return library.addText(name, decodeText(text)); })};
}

Rules Rules::search(const std::string& pattern) {
  return {std::in_place, State::of([&](Library& library) { return library.choose({.queries = {pattern}}); })};
}

std::vector<std::string> Rules::names() const { return mapped(state_->rules, &Rule::name); }

struct Model::State : Workspace {
  using Workspace::Workspace;
};

Model::Model(const std::filesystem::path& path)
    : state_(withPublicErrors([&] { return std::make_unique<State>(loadModel(path)); })) {}

Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

size_t Model::nodeCount() const { return state_->model().nodeCount(); }

int Model::opset() const { return state_->model().opset(); }

std::vector<Findings> Model::match(const Rules& rules) {
  return withPublicErrors([&] {
    const Rules::State& chosen = *rules.state_;
    return mapped(findSites(state_->borrowModel(), chosen.rules, chosen.library.foldingPasses()), findingsOf);
  });
}

void Model::convertOpset(int opset) {
  withPublicErrors([&] { state_->convertOpset(opset); });
}

Applied Model::apply(const Rules& rules) {
  return withPublicErrors([&] {
    Applied applied;
    if (state_->applyRules(rules.state_->rules)) {
      for (const Edit& edit : state_->steps().back().edits) ++applied.rewrites[edit.rule];
    }
    applied.warnings = state_->warnings();
    return applied;
  });
}

bool Model::undo() {
  if (state_->position() == 0) return false;
  state_->goTo(state_->position() - 1);
  return true;
}

bool Model::redo() {
  if (state_->position() == state_->steps().size()) return false;
  state_->goTo(state_->position() + 1);
  return true;
}

Verdict Model::verify(const CheckOptions& options) {
  return withPublicErrors([&] {
    CheckSettings settings{options.dims, options.shapes, {}, options.absoluteTolerance, options.relativeTolerance};
    for (const auto& [name, file] : options.inputs) addData(settings, state_->model(), {name, file});
    checkSettings(state_->model(), settings);
    LocalRuntime runtime;
    const Verification found = state_->verify({runtime, std::move(settings)}, options.eachRewrite);
    return Verdict{resultOf(found.result), found.maxError, found.summary(), found.rule, found.node};
  });
}

void Model::save(const std::filesystem::path& path) const {
  withPublicErrors([&] { saveModel(state_->model(), path); });
}

}  // namespace graft::api
