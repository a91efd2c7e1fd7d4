#include "app/cli/terminal.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ranges>

#include "app/cli/progress.h"
#include "core/base/text.h"

namespace graft::cli {

std::string paint(Tone tone, std::string_view text) {
  static const bool coloured = ::isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  static constexpr std::array codes{0, 1, 2, 32, 33, 31};
  if (!coloured || tone == Tone::Plain) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<size_t>(tone)], printable(text));
}

void printLine(std::string_view line) {
  const auto hidden = hideProgress();
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
}

void printMessage(std::string_view prefix, std::string_view message) {
  std::string text(prefix);
  for (size_t start = 0, end = 0; start <= message.size(); start = end + 1) {
    end = std::min(message.find('\n', start), message.size());
    text += printable(message.substr(start, end - start)) + "\n";
  }
  const auto hidden = hideProgress();
  std::fflush(stdout);
  std::fputs(text.c_str(), stderr);
}

void printMore(size_t total, size_t shown, std::string_view indent) {
  if (total > shown)
    printLine(fmt::format("{}{}", indent, paint(Tone::Faint, fmt::format("and {} more", total - shown))));
}

void printVerdict(const Verification& verdict) {
  using enum Verification::Result;
  const auto [tone, sign] = verdict.result == Same && !verdict.isPartial() ? std::pair(Tone::Good, "✓ ")
                            : verdict.result == Different                  ? std::pair(Tone::Bad, "✗ ")
                            : verdict.result == Drift                      ? std::pair(Tone::Near, "△ ")
                                                                           : std::pair(Tone::Near, "? ");
  printLine(paint(tone, sign + verdict.summary()));
  const std::optional<FirstDifference>& first = verdict.firstDifference;
  if (first) printLine("→ " + plain(first->summary()));
  if (first && first->pairs > 1 && first->pairsDiffering == first->pairs)
    printLine(paint(Tone::Faint, "Every pair differs. Generated data may not suit a model; --input gives your own."));
}

void printInputs(const std::string& inputs, bool guessedSizes) {
  if (!inputs.empty()) printLine(paint(Tone::Faint, "on " + inputs));
  if (guessedSizes) printLine(paint(Tone::Faint, "The sizes are guessed; --shape, --dim or --input gives your own."));
}

void printLatency(const Latency& latency) {
  using enum Latency::Result;
  const auto [tone, sign] = latency.result() == Faster   ? std::pair(Tone::Good, "✓ ")
                            : latency.result() == Slower ? std::pair(Tone::Near, "△ ")
                                                         : std::pair(Tone::Plain, "= ");
  printLine(paint(tone, sign + latency.summary()));
  printInputs(latency.setup.inputs, latency.setup.guessedSizes);
}

std::string placeOf(const Site& site) { return site.scope.empty() ? site.name : site.name + " in " + site.scope; }

std::string positionOf(Span span) { return fmt::format("{}:{}:{}", span.source->name, span.line(), span.column()); }

void printParts(const Difference& difference, std::string_view indent) {
  size_t width = 0;
  for (const ConditionPart& part : difference.parts) width = std::max(width, characterCount(part.text));
  for (const ConditionPart& part : difference.parts)
    printLine(fmt::format("{}{}  {}", indent, paint(Tone::Faint, fmt::format("{:<{}}", part.text, width)),
                          plain(part.value)));
}

void printDifferences(const Site& site, std::string_view indent) {
  for (const Difference& difference : site.differences) {
    printLine(fmt::format("{}{} {}", indent, paint(Tone::Bad, "✗"), plain(difference.message)));
    printLine(
        fmt::format("{}  {}", indent,
                    paint(Tone::Faint, fmt::format("at {}; {}", difference.nodeName, positionOf(difference.span)))));
    printParts(difference, std::string(indent) + "    ");
    for (const auto line : std::views::split(difference.traceback, '\n'))
      printLine(fmt::format("{}    {}", indent, paint(Tone::Faint, std::string(line.begin(), line.end()))));
  }
}

}  // namespace graft::cli
