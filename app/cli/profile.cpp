#include "app/cli/opening.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/report/json_running.h"
#include "core/run/costs.h"

namespace graft::cli {
namespace {

/// By the scope and name of a kernel's main node: the operators of its other nodes.
using FusedOperators = std::map<std::pair<std::string, std::string>, std::vector<std::string>>;

FusedOperators fusedOperatorsOf(const Profile& profile) {
  FusedOperators fused;
  for (const NodeProfile& node : profile.nodes) {
    if (!node.fusedInto.empty()) addOnce(fused[{node.scope, node.fusedInto}], node.op.type());
  }
  return fused;
}

/// "with Add, Relu; as FusedConv", where a node did not run as it stands.
std::string noteOn(const NodeProfile& node, const FusedOperators& fused) {
  if (!node.fusedInto.empty()) return "part of " + node.fusedInto;
  if (node.kernels.empty()) return "no kernel";
  std::vector<std::string> clauses;
  if (const auto found = fused.find({node.scope, node.name}); found != fused.end())
    clauses.push_back("with " + join(found->second));
  if (node.kernels != std::vector{node.op.name()}) {
    const auto withoutDomain = [](const std::string& op) {
      constexpr std::string_view own = "com.microsoft.";
      return op.substr(op.starts_with(own) ? own.size() : 0);
    };
    clauses.push_back("as " + join(mapped(node.kernels, withoutDomain)));
  }
  return join(clauses, "; ");
}

void print(const Profile& profile, const std::string& title, const TimingSetup& setup, bool all) {
  const size_t mostNodes = all ? SIZE_MAX : 15;
  const size_t mostKernels = all ? SIZE_MAX : 8;
  const auto timeOf = [&](double share) {
    return fmt::format("{:>6.1f}% {:>9}", share * 100, durationText(share * profile.seconds));
  };
  printLine(paint(Tone::Strong, fmt::format("{}: {} a run", title, durationText(profile.seconds))) +
            plain(" (" + setup.text() + ")"));
  printLine(paint(Tone::Faint,
                  fmt::format("{:>7} {:>9} {:>8} {:>9} {:>9}  node", "share", "time", "FLOPs", "output", "weights")));
  const FusedOperators fused = fusedOperatorsOf(profile);
  for (const NodeProfile& node : std::span(profile.nodes).first(std::min(mostNodes, profile.nodes.size()))) {
    const std::string note = noteOn(node, fused);
    printLine(fmt::format(
        "{} {:>8} {:>9} {:>9}  {} {}{}", timeOf(node.share), node.flops ? flopsText(*node.flops) : "?",
        node.outputBytes ? byteSize(*node.outputBytes) : "?", node.weightBytes > 0 ? byteSize(node.weightBytes) : "",
        paint(Tone::Strong, node.op.type()), plain(node.scope.empty() ? node.name : node.name + " in " + node.scope),
        note.empty() ? "" : paint(Tone::Faint, "  " + note)));
  }
  printMore(profile.nodes.size(), mostNodes, "  ");
  if (profile.untraced > 0) printLine(timeOf(profile.untraced) + "  in kernels that lead to no node");
  printLine("\n" + paint(Tone::Faint, fmt::format("{:>7} {:>9}  kernels", "share", "time")));
  for (const KernelProfile& kernel : std::span(profile.kernels).first(std::min(mostKernels, profile.kernels.size())))
    printLine(fmt::format("{}  {} × {}", timeOf(kernel.share), kernel.count, plain(kernel.op)));
  printMore(profile.kernels.size(), mostKernels, "  ");
  printLine();
}

Profiles profilesOf(const Options& options) {
  if (options.model.empty()) fail("the model's path is empty");
  if (options.other.empty()) {
    Project& project = openProject(options.model, options, Purpose::Looking);
    setUpChecks(project, options);
    return project.profile();
  }
  const auto& [project, other] = openBoth(options, Purpose::Looking);
  setUpChecks(project, options);
  return project.compare({Version(), other}).profile();
}

}  // namespace

Exit runProfile(const Options& options) {
  const Profiles profiles = profilesOf(options);
  if (options.json) {
    printLine(profilesJson(profiles));
    return Exit::Done;
  }
  print(profiles.models[0], options.model, profiles.setup, options.all);
  if (profiles.latency) {
    print(profiles.models[1], options.other, profiles.setup, options.all);
    printLatency(*profiles.latency);
  } else {
    printInputs(profiles.setup.inputs, profiles.setup.guessedSizes);
  }
  return Exit::Done;
}

}  // namespace graft::cli
