// Turns the engine's types, which change from release to release, into those of the installed header.
#include "core/api/graft.h"

#include <dlfcn.h>

#include <mutex>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/project/project.h"
#include "core/python/origin.h"
#include "core/verify/inputs.h"

namespace graft::api {
namespace {

std::once_flag workerChosen;

/// Uses the graft-worker that was installed with this library, if it is there.
void useInstalledWorker() {
  Dl_info library{};
  if (::dladdr(&workerChosen, &library) == 0) return;
  const Path worker = folderOf(resolved(library.dli_fname)) / GRAFT_PROGRAMS_FROM_LIBRARY / "graft-worker";
  if (stampOf(worker)) useWorker(worker);
}

template <class Work>
auto withPublicErrors(Work work) {
  std::call_once(workerChosen, useInstalledWorker);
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

void setWorker(const std::filesystem::path& program) {
  withPublicErrors([&] {
    if (!stampOf(program)) fail("there is no worker at {}", program.string());
    useWorker(std::filesystem::absolute(program));
  });
}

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
    : state_(State::of([&](Library& library) {
        std::ranges::for_each(names, python::trust);
        return library.choose({names, skipped});
      })) {}

Rules Rules::fromText(const std::string& text, const std::string& name) {
  return {std::in_place, State::of([&](Library& library) { return library.addText(name, decodeText(text)); })};
}

Rules Rules::search(const std::string& pattern) {
  return {std::in_place, State::of([&](Library& library) { return library.choose({.queries = {pattern}}); })};
}

std::vector<std::string> Rules::names() const { return mapped(state_->rules, &Rule::name); }

struct Model::State : Project {
  using Project::Project;

  void choose(const std::shared_ptr<const Rules::State>& chosen) {
    setRules({{chosen, &chosen->library}, chosen->rules});
  }

  std::vector<std::string> make(const ModelEdit& wanted) {
    withPublicErrors([&] { edit(wanted); });
    return history().warnings();
  }
};

Model::Model(const std::filesystem::path& path)
    : state_(withPublicErrors(
          [&] { return path.empty() ? throw Error("the model's path is empty") : std::make_unique<State>(path); })) {}

Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

size_t Model::nodeCount() const { return state_->model().nodeCount(); }

int Model::opset() const { return state_->model().opset(); }

std::vector<Findings> Model::match(const Rules& rules) {
  return withPublicErrors([&] {
    state_->choose(rules.state_);
    return mapped(state_->match(), findingsOf);
  });
}

void Model::convertOpset(int opset) {
  withPublicErrors([&] { state_->convertOpset(opset); });
}

Applied Model::apply(const Rules& rules) {
  return withPublicErrors([&] {
    Applied applied;
    state_->choose(rules.state_);
    if (state_->apply(state_->rules())) {
      for (const Edit& edit : state_->history().steps().back().edits) ++applied.rewrites[edit.rule];
    }
    applied.warnings = state_->history().warnings();
    return applied;
  });
}

std::vector<std::string> Model::fixSize(const std::string& name, int64_t size) {
  return state_->make(FixSizes{.sizes = {{name, size}}});
}

std::vector<std::string> Model::fixShape(const std::string& input, const std::vector<int64_t>& shape) {
  return state_->make(FixSizes{.shapes = {{input, shape}}});
}

std::vector<std::string> Model::freeAxes(const std::vector<Axis>& axes) {
  return state_->make(
      FreeAxes{mapped(axes, [](const Axis& axis) { return FreeAxes::Axis{axis.input, axis.axis, axis.name}; })});
}

std::vector<std::string> Model::freezeWeights() { return state_->make(FreezeWeights{}); }

std::vector<std::string> Model::bindInput(const std::string& input, const std::string& value) {
  return state_->make(withPublicErrors([&] { return parseBind(state_->model(), {input + "=" + value}); }));
}

std::vector<std::string> Model::cut(const std::vector<std::string>& from, const std::vector<std::string>& to) {
  return state_->make(CutModel{from, to});
}

std::vector<std::string> Model::expose(const std::string& value) { return state_->make(ExposeValues{{value}}); }

std::vector<std::string> Model::rename(const std::string& inputOrOutput, const std::string& name) {
  return state_->make(RenamePorts{{{inputOrOutput, name}}});
}

bool Model::undo() { return state_->undo(); }

bool Model::redo() { return state_->redo(); }

Verdict Model::verify(const CheckOptions& options) {
  return withPublicErrors([&] {
    CheckSettings settings{options.dims, options.shapes, {}, options.absoluteTolerance, options.relativeTolerance};
    for (const auto& [name, file] : options.inputs) addData(settings, state_->model(), {name, file});
    checkSettings(state_->model(), settings);
    state_->setCheckSettings(std::move(settings));
    const Verification found = state_->verify({}, options.eachRewrite);
    return Verdict{resultOf(found.result), found.maxError, found.summary(), found.rule, found.node, found.isPartial()};
  });
}

void Model::save(const std::filesystem::path& path) const {
  withPublicErrors([&] {
    const SaveOutcome outcome = state_->save(state_->modelDestination(path));
    if (!outcome.saved)
      fail("{} No model was written; saveUnchecked() writes it all the same", outcome.verification.summary() + ".");
  });
}

void Model::saveUnchecked(const std::filesystem::path& path) const {
  withPublicErrors([&] { state_->save(state_->modelDestination(path), SaveCheck::None); });
}

}  // namespace graft::api
