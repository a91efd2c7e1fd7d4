// The wording and the order of the HTML and Markdown reports.
#include <array>
#include <cmath>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/report/page.h"

namespace graft::report {
namespace {

using Style = Run::Style;

Text plain(std::string text) { return {{std::move(text)}}; }
Text code(std::string text) { return {{std::move(text), Style::Code}}; }
Text number(size_t value) { return plain(std::to_string(value)); }

/// Graft's messages put names between backticks.
Text prose(std::string_view message) {
  Text text;
  for (size_t open = 0, close = 0;
       (open = message.find('`')) != std::string::npos && (close = message.find('`', open + 1)) != std::string::npos;) {
    text.emplace_back(std::string(message.substr(0, open)));
    text.emplace_back(std::string(message.substr(open + 1, close - open - 1)), Style::Code);
    message.remove_prefix(close + 1);
  }
  text.emplace_back(std::string(message));
  return text;
}

Text sentence(std::string message) {
  if (!message.empty() && message[0] >= 'a' && message[0] <= 'z') message[0] += 'A' - 'a';
  return prose(message + ".");
}

Text placeText(const std::string& node, const std::string& scope) {
  if (node.empty()) return {{"the whole model", Style::Faint}};
  Text text = code(node);
  if (!scope.empty()) text.insert(text.end(), {{" in ", Style::Faint}, {scope, Style::Code}});
  return text;
}

std::string shareText(uint64_t before, uint64_t after) {
  if (before == after) return "unchanged";
  if (before == 0) return {};
  const double share = 100 * std::abs(static_cast<double>(after) / static_cast<double>(before) - 1);
  return share < 0.1 ? "nearly unchanged"
                     : fmt::format("{}{:.{}f}%", after < before ? "−" : "+", share, share < 10 ? 1 : 0);
}

std::string opsetText(const ModelSummary& summary) {
  for (const OpsetImport& import : summary.opsets) {
    if (oneOf(import.domain, {"", "ai.onnx"})) return std::to_string(import.version);
  }
  return "none";
}

std::pair<Tint, std::string> headlineOf(const Verification& verification) {
  using enum Verification::Result;
  if (verification.method == "edited") return {Tint::Near, "△ Changed on purpose"};
  switch (verification.result) {
    case Same:
      if (verification.isPartial()) return {Tint::Near, "? Same results in the part that ran"};
      return {Tint::Good, verification.baseline.empty() ? "✓ Same results" : "✓ Same results as after the edit"};
    case Different: return {Tint::Bad, "✗ Different results"};
    case Drift: return {Tint::Near, "△ The results drift"};
    case Inconclusive: return {Tint::Near, "? Inconclusive"};
    case NotChecked: break;
  }
  return {Tint::Near, "? Not checked"};
}

class SectionWriter {
 public:
  SectionWriter(const Content& content, Page& page) : content_(content), request_(content.request), page_(page) {}

  void run() {
    static constexpr std::array kinds{"Rewrite report", "Model diff", "Matches and near misses"};
    Text subject = plain(request_.nameBefore);
    if (!request_.nameAfter.empty()) subject.emplace_back(" → " + request_.nameAfter);
    page_.title(kinds[static_cast<size_t>(content_.kind)], subject);
    summary();
    if (content_.kind == Content::Kind::Rewrite) rewrites();
    if (content_.diff) differences(*content_.diff);
    if (content_.kind != Content::Kind::Diff) findings();
    reproduction();
  }

 private:
  template <class Item>
  std::span<const Item> some(const std::vector<Item>& items, size_t factor = 1) const {
    return std::span(items).first(content_.most >= items.size() ? items.size()
                                                                : std::min(items.size(), content_.most * factor));
  }

  void more(size_t total, size_t shown) {
    if (total > shown) page_.paragraph({{fmt::format("and {} more", total - shown), Style::Faint}});
  }

  void summary() {
    page_.facts(facts());
    if (request_.verification) verdict(*request_.verification);
    if (request_.measured.latency) latency(*request_.measured.latency);
    if (content_.forecast) forecast(*content_.forecast);
    if (content_.diff) page_.paragraph(sentence(content_.diff->summary()));
    if (!request_.warnings.empty()) {
      page_.section("Warnings");
      page_.list(mapped(some(request_.warnings), prose));
      more(request_.warnings.size(), some(request_.warnings).size());
    }
    page_.figures(content_.overview);
    operators();
  }

  std::vector<Fact> facts() const {
    const ModelSummary& a = content_.before;
    const auto total = [](const std::vector<RuleEntry>& rules, const auto& count) {
      size_t sum = 0;
      for (const RuleEntry& rule : rules) sum += count(rule);
      return std::to_string(sum);
    };
    const auto sites = [](const RuleEntry& rule) { return rule.sites.count; };
    if (!content_.after) {
      return {
          {"Nodes", std::to_string(a.nodes)},
          {"Weights", byteSize(a.weightBytes)},
          {"Opset", opsetText(a)},
          {"Matches", total(content_.found, sites)},
          {"Near misses", total(content_.found, [](const RuleEntry& rule) { return rule.nearMisses - rule.settled; })}};
    }
    const ModelSummary& b = *content_.after;
    std::vector<Fact> facts{
        {"Nodes", std::to_string(a.nodes), std::to_string(b.nodes), shareText(a.nodes, b.nodes)},
        {"Weights", byteSize(a.weightBytes), byteSize(b.weightBytes), shareText(a.weightBytes, b.weightBytes)},
        {"Opset", opsetText(a), opsetText(b), opsetText(a) == opsetText(b) ? "unchanged" : ""}};
    if (const std::optional<FileSizes>& bytes = request_.measured.bytes)
      facts.emplace_back("Size", byteSize(bytes->before), byteSize(bytes->after),
                         shareText(bytes->before, bytes->after));
    if (content_.kind == Content::Kind::Rewrite)
      facts.emplace_back("Rewrites", total(content_.applied, sites), "",
                         "by " + counted(content_.applied.size(), "rule"));
    return facts;
  }

  void verdict(const Verification& verification) {
    std::vector<Text> lines{sentence(verification.summary())};
    if (verification.firstDifference) lines.push_back(sentence(verification.firstDifference->summary()));
    std::vector<std::string> feeds;
    for (const std::string& run : verification.runs) addOnce(feeds, run);
    for (const std::string& feed : some(feeds))
      lines.push_back(
          {{counted(std::ranges::count(verification.runs, feed), "run") + " on ", Style::Faint}, {feed, Style::Code}});
    const auto [tint, headline] = headlineOf(verification);
    page_.verdict(tint, headline, lines);
  }

  void latency(const Latency& latency) {
    std::vector<Text> lines{plain(latency.summary() + ".")};
    if (!latency.setup.inputs.empty()) {
      lines.push_back({{latency.setup.guessedSizes ? "On guessed sizes: " : "On ", Style::Faint},
                       {latency.setup.inputs, Style::Code}});
    }
    for (const std::string& step : request_.measured.slowSteps) lines.push_back(sentence(step));
    for (const SlowRule& rule : request_.measured.leftOut.value_or(std::vector<SlowRule>()))
      lines.push_back(sentence(rule.summary()));
    switch (latency.result()) {
      case Latency::Result::NoDifference: return page_.verdict(Tint::Good, "= As fast as before", lines);
      case Latency::Result::Faster: return page_.verdict(Tint::Good, "✓ Faster", lines);
      case Latency::Result::Slower: return page_.verdict(Tint::Near, "△ Slower", lines);
    }
  }

  void forecast(const Forecast& forecast) {
    if (const std::string notice = forecast.notice(); !notice.empty())
      page_.verdict(Tint::Near, "△ Weights are inputs", {sentence(notice)});
    for (const EditAdvice& advice : forecast.edits)
      page_.paragraph(prose(fmt::format("→ {} (`{}`).", advice.text(), advice.option)));
    // After Apply all, the near misses that remain say the same.
    if (!forecast.hasRewrites || (content_.kind == Content::Kind::Rewrite && forecast.applied.empty())) return;
    if (!forecast.failure.empty()) {
      page_.paragraph(sentence(forecast.headline()));
      return;
    }
    std::vector<Text> lines{sentence(forecast.remainder())};
    for (const RuleEntry& rule : content_.staying) {
      for (const CauseEntry& cause : some(rule.causes))
        lines.push_back(prose(fmt::format("{} × `{}`: {}.", cause.sites.count, rule.name, cause.text)));
      for (const std::string& advice : rule.advice) lines.push_back(prose("→ " + advice + "."));
    }
    append(lines, mapped(some(forecast.warnings), sentence));
    page_.verdict(content_.staying.empty() ? Tint::Good : Tint::Near, forecast.headline(), lines);
  }

  void operators() {
    std::map<std::string, Bar> byName;
    const auto barOf = [&](const std::string& name) -> Bar& {
      return byName.try_emplace(name, name, 0, content_.after ? std::optional<size_t>(0) : std::nullopt).first->second;
    };
    for (const auto& [name, count] : content_.before.operators) barOf(name).before = count;
    if (content_.after) {
      for (const auto& [name, count] : content_.after->operators) barOf(name).after = count;
    }
    std::vector<Bar> bars = mapped(byName, [](const auto& entry) { return entry.second; });
    std::ranges::stable_sort(bars, std::greater(),
                             [](const Bar& bar) { return std::max(bar.before, bar.after.value_or(0)); });
    const auto rest = std::ranges::stable_partition(bars, [](const Bar& bar) { return bar.after != bar.before; });
    const std::vector<Bar> unchanged(rest.begin(), rest.end());
    bars.erase(rest.begin(), rest.end());
    if (byName.empty()) return;

    page_.section("Operators");
    const std::span<const Bar> shown = some(bars, 5);
    if (!bars.empty()) page_.chart({shown.begin(), shown.end()});
    more(bars.size(), shown.size());
    if (unchanged.empty()) return;
    const auto counts =
        mapped(some(unchanged, 5), [](const Bar& bar) { return fmt::format("{} {}", bar.before, bar.label); });
    Text text{{"As many as before: ", Style::Faint}};
    for (const std::string& count : counts)
      text.emplace_back(count + (&count == &counts.back() ? "." : ", "), Style::Faint);
    page_.paragraph(text);
  }

  void rewrites() {
    if (content_.steps.empty()) {
      page_.paragraph(plain("Nothing was rewritten."));
      return;
    }
    page_.section("Steps");
    Table steps{{{"#", true}, {"Step"}, {"Nodes", true}, {"Change", true}, {"Against the original"}}};
    for (const StepEntry& step : some(content_.steps, 5)) {
      steps.rows.push_back({number(steps.rows.size() + 1), plain(step.title), number(step.nodesAfter),
                            plain(signedText(static_cast<int64_t>(step.nodesAfter - step.nodesBefore))),
                            plain(step.verification ? headlineOf(*step.verification).second : "—")});
    }
    page_.table(steps);
    more(content_.steps.size(), steps.rows.size());
    for (const StepEntry& step : some(content_.steps, 5)) {
      if (step.changes.empty()) continue;
      page_.paragraph(plain(step.title + ":"));
      page_.list(mapped(request_.listsAll ? step.changes : briefly(step.changes), prose));
    }
    if (content_.applied.empty()) return;

    page_.section("Rules applied");
    Table rules{{{"Rule"}, {"Sites", true}, {"Nodes", true}, {"Does"}}};
    for (const RuleEntry& rule : content_.applied) {
      rules.rows.push_back(
          {{{rule.name, Style::Code, fmt::format("rule-{}", rules.rows.size())}},
           number(rule.sites.count),
           plain(signedText(rule.nodeChange)),
           prose(rule.doc.substr(0, rule.doc.find(". ")) + (rule.doc.find(". ") == std::string::npos ? "" : "."))});
    }
    page_.table(rules);
    for (const RuleEntry& rule : content_.applied) {
      const std::string note = fmt::format("{} · {} nodes{}", counted(rule.sites.count, "site"),
                                           signedText(rule.nodeChange), originOf(rule));
      page_.beginEntry(code(rule.name), note, fmt::format("rule-{}", &rule - content_.applied.data()));
      if (!rule.doc.empty()) page_.paragraph(prose(rule.doc));
      if (!rule.text.empty()) page_.code(rule.text, "graft");
      page_.figures(rule.figures);
      sites(rule.sites, "Change");
      page_.endEntry();
    }
  }

  static std::string originOf(const RuleEntry& rule) {
    return (rule.file.empty() ? "" : " · " + rule.file) + (rule.lossy ? " · lossy" : "");
  }

  void sites(const SiteSample& list, const std::string& noteTitle) {
    if (list.count == 0) return;
    Table table{{{"Site"}, {noteTitle}}};
    for (const SiteLine& site : list.first) table.rows.push_back({placeText(site.node, site.scope), prose(site.note)});
    page_.beginFold(counted(list.count, "site"));
    page_.table(table);
    more(list.count, list.first.size());
    page_.endFold();
  }

  void findings() {
    const bool remain = content_.kind == Content::Kind::Rewrite;
    const auto matches = [](const RuleEntry& rule) { return rule.sites.count > 0; };
    if (std::ranges::any_of(content_.found, matches)) page_.section(remain ? "Matches that remain" : "Matches");
    for (const RuleEntry& rule : content_.found | std::views::filter(matches)) {
      page_.beginEntry(code(rule.name), counted(rule.sites.count, "match", "matches") + originOf(rule), {});
      if (!rule.doc.empty()) page_.paragraph(prose(rule.doc));
      if (!rule.text.empty() && !remain) page_.code(rule.text, "graft");
      if (!remain) page_.figures(rule.figures);
      sites(rule.sites, "Nodes");
      page_.endEntry();
    }

    page_.section(remain ? "Near misses that remain" : "Near misses");
    const auto misses = [](const RuleEntry& rule) { return rule.nearMisses > rule.settled; };
    if (std::ranges::none_of(content_.found, misses)) page_.paragraph(plain("None."));
    for (const RuleEntry& rule : content_.found | std::views::filter(misses)) {
      page_.beginEntry(code(rule.name),
                       counted(rule.nearMisses - rule.settled, "near miss", "near misses") + originOf(rule), {});
      for (const std::string& advice : rule.advice) page_.paragraph(prose("→ " + advice + "."));
      const auto open = std::span(rule.causes).first(std::ranges::count(rule.causes, "", &CauseEntry::settledBy));
      for (const CauseEntry& cause : open.first(std::min(open.size(), content_.most))) {
        page_.beginFold(fmt::format("{} × {}", cause.sites.count, cause.text));
        page_.figures(cause.figures);
        conditionParts(cause);
        Table table{{{"Site"}, {"What differs"}}};
        for (const SiteLine& site : cause.sites.first)
          table.rows.push_back({placeText(site.node, site.scope), prose(site.note)});
        page_.table(table);
        more(cause.sites.count, table.rows.size());
        page_.endFold();
      }
      more(open.size(), content_.most);
      page_.endEntry();
    }
    settled();
  }

  void conditionParts(const CauseEntry& cause) {
    if (cause.parts.empty()) return;
    Table table{{{"In the condition"}, {"At the first site"}}};
    for (const ConditionPart& part : cause.parts) table.rows.push_back({code(part.text), plain(part.value)});
    page_.table(table);
  }

  void settled() {
    Table table{{{"Rule"}, {"Sites", true}, {"What differs now"}, {"Under Apply all"}}};
    size_t total = 0;
    for (const RuleEntry& rule : content_.found) {
      total += rule.settled;
      for (const CauseEntry& cause : some(rule.causes)) {
        if (!cause.settledBy.empty())
          table.rows.push_back(
              {code(rule.name), number(cause.sites.count), prose(cause.text), prose(cause.settlement)});
      }
    }
    if (total == 0) return;
    page_.beginFold(counted(total, "near miss is", "near misses are") + " settled by Apply all");
    page_.table(table);
    page_.endFold();
  }

  void differences(const ModelDiff& diff) {
    if (!diff.interface.empty()) {
      page_.section("Interface");
      page_.list(mapped(some(diff.interface, 5), [](const auto& change) { return plain(change.text()); }));
      more(diff.interface.size(), some(diff.interface, 5).size());
    }
    if (!diff.groups.empty()) groups(diff);
    if (diff.weights.empty()) return;

    page_.section("Weights");
    std::vector<const ModelDiff::Weight*> weights = mapped(diff.weights, [](const auto& weight) { return &weight; });
    std::ranges::stable_sort(weights, std::greater(), [](const ModelDiff::Weight* weight) {
      return weight->distance ? weight->distance->relative : HUGE_VAL;
    });
    Table table{{{"Weight"}, {"Change, the largest first"}}};
    for (const ModelDiff::Weight* weight : some(weights))
      table.rows.push_back({code(weight->nameBefore), plain(weight->text())});
    const bool folds = table.rows.size() > 12;
    if (folds) page_.beginFold(counted(weights.size(), "weight"));
    page_.table(table);
    more(weights.size(), table.rows.size());
    if (folds) page_.endFold();
  }

  void groups(const ModelDiff& diff) {
    page_.section("Changes");
    const std::span<const ModelDiff::Group> listed = some(diff.groups, 3);
    Table overview{{{"Times", true}, {"Change"}}};
    for (const ModelDiff::Group& group : listed) {
      overview.rows.push_back(
          {number(group.hunks.size()), {{group.title, Style::Plain, fmt::format("change-{}", overview.rows.size())}}});
    }
    page_.table(overview);
    more(diff.groups.size(), listed.size());
    for (size_t i = 0; i < listed.size(); ++i) {
      const ModelDiff::Group& group = listed[i];
      page_.beginEntry(plain(fmt::format("{} × {}", group.hunks.size(), group.title)), {}, fmt::format("change-{}", i));
      if (i < content_.groupFigures.size()) page_.figures(content_.groupFigures[i]);
      // The rarer a change, the fewer of its sites, so that the whole stays small.
      const size_t most = i < content_.groupFigures.size() || request_.listsAll ? content_.most : 5;
      const ModelDiff::Hunk& first = group.hunks[0];
      if (const std::vector<Text> details = detailsOf(diff, first); !details.empty()) page_.list(details);
      SiteSample list{group.hunks.size()};
      for (const ModelDiff::Hunk& hunk : std::span(group.hunks).first(std::min(most, group.hunks.size())))
        list.first.emplace_back(hunk.place().name, hunk.place().scope, noteOn(diff, hunk));
      sites(list, "Change");
      page_.endEntry();
    }
  }

  static std::vector<Text> detailsOf(const ModelDiff& diff, const ModelDiff::Hunk& hunk) {
    constexpr size_t most = 6;
    std::vector<Text> lines;
    for (const ModelDiff::Changed& node : hunk.changed) {
      for (const ModelDiff::Detail& detail : node.details) {
        if (lines.size() == most) return lines;
        lines.push_back({{node.before.op.type() + " "}, {node.before.name, Style::Code}, {", " + diff.textOf(detail)}});
      }
    }
    return lines;
  }

  static std::string noteOn(const ModelDiff& diff, const ModelDiff::Hunk& hunk) {
    constexpr size_t mostDetails = 2;
    std::vector<std::string> parts;
    if (!hunk.removed.empty()) parts.push_back(fmt::format("{} removed", hunk.removed.size()));
    if (!hunk.added.empty()) parts.push_back(fmt::format("{} added", hunk.added.size()));
    if (hunk.changed.size() > 1) parts.push_back(fmt::format("{} changed", hunk.changed.size()));
    if (hunk.changed.size() != 1) return join(parts);
    for (const ModelDiff::Detail& detail : hunk.changed[0].details | std::views::take(mostDetails))
      parts.push_back(diff.textOf(detail));
    return join(parts, "; ");
  }

  void reproduction() {
    if (request_.command.empty()) return;
    page_.section("To reproduce");
    page_.code(request_.command, "sh");
    if (request_.recipe.empty()) return;
    page_.beginFold("The recipe, to be saved beside the model");
    page_.code(request_.recipe, "json");
    page_.endFold();
  }

  const Content& content_;
  const ReportRequest& request_;
  Page& page_;
};

}  // namespace

void writeSections(const Content& content, Page& page) { SectionWriter(content, page).run(); }

std::string signedText(int64_t change) {
  return change == 0 ? "0" : fmt::format("{}{}", change < 0 ? "−" : "+", std::abs(change));
}

std::string clipped(std::string_view text) {
  constexpr size_t kept = 400;
  if (text.size() <= 2 * kept) return printable(text);
  const auto startOfCharacter = [&](size_t at) {
    for (int i = 0; i < 3 && (static_cast<uint8_t>(text[at]) & 0xC0U) == 0x80; ++i) --at;
    return at;
  };
  return printable(text.substr(0, startOfCharacter(kept))) + " … " +
         printable(text.substr(startOfCharacter(text.size() - kept)));
}

std::string printableLines(std::string_view text) {
  std::string result;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\n\t", start), text.size());
    (result += printable(text.substr(start, end - start))) += text.substr(end, 1);
  }
  return result;
}

}  // namespace graft::report
