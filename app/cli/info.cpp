#include "app/cli/opening.h"
#include "app/cli/target_flag.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/report/json.h"

namespace graft::cli {
namespace {

void printPorts(std::string_view title, const std::vector<ModelSummary::Port>& ports) {
  printLine("\n" + paint(Tone::Strong, title));
  for (const ModelSummary::Port& port : ports) {
    printLine(fmt::format("  {}  {}", plain(port.name),
                          paint(Tone::Faint, typeText(port.type) + (port.hasDefault ? ", with a default" : ""))));
  }
}

void printValues(const std::vector<ShownValue>& values) {
  printLine("\n" + paint(Tone::Strong, "Values"));
  for (const ShownValue& value : values)
    printLine(fmt::format("  {}  {}", plain(value.name), paint(Tone::Faint, value.typeText())));
  if (std::ranges::any_of(values, [](const ShownValue& value) { return value.declared.has_value(); }))
    printLine(fmt::format("  {} marks a size that the file declares and Graft cannot confirm.", declaredMark));
}

}  // namespace

Exit runInfo(const Options& options) {
  if (options.model.empty()) fail("the model's path is empty");
  const Path path = options.model;
  Project& project = openProject(path, options, Purpose::Looking);
  const Model& model = project.model();
  const TargetFit fit(project);
  ModelSummary summary = summarise(model);
  if (options.listValues) summary.values = shownValuesOf(model);
  if (options.json) {
    printLine(fit.addTo(summaryJson(summary)));
    return Exit::Done;
  }
  std::vector<std::string> facts{counted(summary.nodes, "node")};
  if (summary.subgraphs > 0) facts.push_back(counted(summary.subgraphs, "subgraph"));
  if (summary.functions > 0) facts.push_back(counted(summary.functions, "function"));
  facts.push_back(byteSize(summary.weightBytes) +
                  (summary.externalData ? " of weights, in external data" : " of weights"));
  printLine(join(facts));
  const auto opsetText = [](const OpsetImport& import) {
    return fmt::format("{} {}", import.domain.empty() ? "opset" : import.domain, import.version);
  };
  printLine(plain(fmt::format("IR {}, {}", summary.irVersion, join(mapped(summary.opsets, opsetText)))));
  printPorts("Inputs", summary.inputs);
  printPorts("Outputs", summary.outputs);
  printLine("\n" + paint(Tone::Strong, "Operators"));
  for (const auto& [name, count] : summary.operators) printLine(fmt::format("{:>7} {}", count, plain(name)));
  if (summary.values) printValues(*summary.values);
  if (options.target) printLine("\n" + paint(Tone::Strong, "Target"));
  fit.print();
  if (!summary.problems.empty()) printLine("\n" + paint(Tone::Strong, "Problems"));
  for (const std::string& problem : summary.problems) printLine("  " + paint(Tone::Near, problem));
  return Exit::Done;
}

}  // namespace graft::cli
