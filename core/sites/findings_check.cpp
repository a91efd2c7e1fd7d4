#include "core/sites/findings_check.h"

#include <fmt/ranges.h>

#include "core/base/algorithm.h"
#include "core/base/self_check.h"

namespace graft {
namespace {

std::string textOf(const Site& site) {
  std::string text = fmt::format("{} in '{}': nodes {}, removed {}, rivals {}", site.name, site.scope,
                                 mapped(site.nodes, &NodeId::index), mapped(site.removed, &NodeId::index), site.rivals);
  for (const Binding& binding : site.bindings)
    text += fmt::format("; {} = {} ({})", binding.name, binding.text, binding.detail);
  for (const Difference& difference : site.differences)
    text += fmt::format("; {}: {}", difference.nodeName, difference.message);
  for (const Remedy& remedy : site.remedies) text += fmt::format("; {} completes: {}", remedy.text(), remedy.completes);
  return text;
}

std::vector<std::string> linesOf(const LiveFindings& findings) {
  std::vector<std::string> lines = mapped(findings.matches, textOf);
  append(lines, mapped(findings.nearMisses, textOf));
  for (const LiveCause& cause : findings.causes) lines.push_back(fmt::format("{}: {}", cause.text, cause.sites.size()));
  append(lines, mapped(findings.advice, &Advice::text));
  lines.emplace_back("nothing more");
  return lines;
}

}  // namespace

void checkSameFindings(const std::vector<FindingsPtr>& cached, const std::vector<FindingsPtr>& fresh) {
  // Caches save steps, so the two reach a step limit at different sites.
  const auto gaveUp = [](const FindingsPtr& findings) { return findings->gaveUp; };
  if (std::ranges::any_of(cached, gaveUp) || std::ranges::any_of(fresh, gaveUp)) return;
  for (size_t i = 0; i < fresh.size(); ++i) {
    const std::vector<std::string> found = linesOf(*cached.at(i));
    const std::vector<std::string> expected = linesOf(*fresh[i]);
    if (const auto [ours, theirs] = std::ranges::mismatch(found, expected); ours != found.end())
      selfCheckFailed(
          fmt::format("the caches give `{}`\n  {}\nand a fresh search\n  {}", fresh[i]->rule->name, *ours, *theirs));
  }
}

}  // namespace graft
