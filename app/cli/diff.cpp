#include "app/cli/opening.h"
#include "app/cli/report_flag.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/report/json.h"

namespace graft::cli {
namespace {

template <class Item, class Print>
void printSome(const std::vector<Item>& items, size_t most, std::string_view indent, Print print) {
  for (const Item& item : std::span(items).first(std::min(most, items.size()))) print(item);
  printMore(items.size(), most, indent);
}

void print(const ModelDiff& diff, const ModelDiff::Hunk& hunk, bool all) {
  constexpr size_t few = 3;
  const auto line = [](Tone tone, std::string_view sign, const ModelDiff::NodeRef& node, const std::string& more = {}) {
    printLine(fmt::format("      {} {}{}", paint(tone, fmt::format("{} {}", sign, node.op.type())), plain(node.text()),
                          plain(more)));
  };
  const bool onlyChanges = hunk.removed.empty() && hunk.added.empty();
  if (!onlyChanges) printLine("    at " + plain(hunk.place().text()));
  if (!onlyChanges && !all) return;
  for (const ModelDiff::NodeRef& node : hunk.removed) line(Tone::Bad, "−", node);
  for (const ModelDiff::NodeRef& node : hunk.added) line(Tone::Good, "+", node);
  printSome(hunk.changed, all ? SIZE_MAX : few, "      ", [&](const ModelDiff::Changed& node) {
    line(Tone::Near, "~", node.before, node.before.name == node.after.name ? "" : ", now " + node.after.name);
    printSome(node.details, all ? SIZE_MAX : few, "          ",
              [&](const ModelDiff::Detail& detail) { printLine("          " + plain(diff.textOf(detail))); });
  });
}

void print(const ModelDiff& diff, bool all) {
  const size_t several = all ? SIZE_MAX : 10;
  const size_t many = all ? SIZE_MAX : 40;
  const auto section = [](std::string_view title, const auto& items, size_t most, const auto& printItem) {
    if (items.empty()) return;
    printLine(paint(Tone::Strong, title));
    printSome(items, most, "  ", printItem);
    printLine();
  };
  section("Interface", diff.interface, many,
          [](const ModelDiff::InterfaceChange& change) { printLine("  " + plain(change.text())); });
  section("Nodes", diff.groups, many, [&](const ModelDiff::Group& group) {
    printLine(fmt::format("  {} × {}", group.hunks.size(), plain(group.title)));
    printSome(group.hunks, all ? SIZE_MAX : 2, "    ", [&](const ModelDiff::Hunk& hunk) { print(diff, hunk, all); });
  });
  section("Weights", diff.weights, several, [](const ModelDiff::Weight& weight) {
    printLine(fmt::format("  {}: {}", plain(weight.nameBefore), plain(weight.text())));
  });
  printLine(fmt::format("{} → {}: {}.", counted(diff.nodesBefore, "node"), diff.nodesAfter, diff.summary()));
}

}  // namespace

Exit runDiff(const Options& options) {
  const auto& [project, other] = openBoth(options, Purpose::Looking);
  const bool checks = options.verify == "model";
  if (checks) setUpChecks(project, options);
  VersionPair pair = project.compare({Version(), other});
  const auto report = reportOptionsOf(options, pair.filesInUse());
  const std::optional<Verification> verification = checks ? pair.check() : std::nullopt;
  const auto& diff = *untilExit<ModelDiff>(pair.diff());
  if (report) pair.writeReport(diff, verification, *report);
  if (options.json) {
    printLine(diffJson(diff, verification, pair.faults()));
    return Exit::Done;
  }
  print(diff, options.all);
  if (verification) printVerdict(*verification);
  return Exit::Done;
}

}  // namespace graft::cli
