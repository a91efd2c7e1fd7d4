// Gathers a report's content from the models.
#include "core/report/report.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/history/provenance.h"
#include "core/history/rule_cache.h"
#include "core/io/file_type.h"
#include "core/report/content.h"

namespace graft {
namespace {

using namespace report;

enum class ReportFormat : uint8_t { Html, Markdown, Json };

ReportFormat reportFormatOf(const Path& path) {
  const std::string extension = extensionOf(path);
  if (oneOf(extension, {".html", ".htm"})) return ReportFormat::Html;
  if (oneOf(extension, {".md", ".markdown"})) return ReportFormat::Markdown;
  if (extension != ".json") fail("cannot tell the format of the report {}: use .html, .md or .json", path.string());
  return ReportFormat::Json;
}

std::string textWithoutExamples(const Rule& rule) {
  if (rule.isPass) return {};
  const std::string_view text = rule.span.text();
  // Examples that stand before another part of the rule stay.
  const auto isLast = [&](const Example& example) {
    const auto isBefore = [&](const auto& part) {
      return !rule.span.contains(part.span) || part.span.begin < example.span.begin;
    };
    return rule.rewriteSpan.begin < example.span.begin && std::ranges::all_of(rule.equations, isBefore) &&
           std::ranges::all_of(rule.conditions, isBefore) && std::ranges::all_of(rule.rewrite, isBefore);
  };
  const auto first = std::ranges::find_if(rule.examples, isLast);
  if (first == rule.examples.end()) return std::string(text);
  const std::string_view kept = text.substr(0, first->span.begin - rule.span.begin);
  return std::string(kept.substr(0, kept.find_last_not_of(" \t\n") + 1)) + "\n}";
}

class Gatherer {
 public:
  Gatherer(Content::Kind kind, const ReportRequest& request)
      : request_(request), format_(reportFormatOf(request.destination.path())), content_{kind, request} {
    // A pull request's description holds 65,536 characters.
    content_.most = request.listsAll ? SIZE_MAX : format_ == ReportFormat::Markdown ? 10 : 200;
  }

  void addSummaries(const ModelPair& models) {
    content_.before = summarise(models(DiffSide::Before));
    if (content_.kind != Content::Kind::Match) content_.after = summarise(models(DiffSide::After));
  }

  void addSteps(Workspace& workspace) {
    Model& model = workspace.borrowModel();
    const std::vector<Edit*> edits = workspace.edits();
    Timeline timeline(model, edits);
    timeline.goTo(0);
    RuleCache cache;
    size_t done = 0;
    for (size_t number = 0; number < workspace.position(); ++number) {
      const Step& step = workspace.steps()[number];
      content_.steps.emplace_back(step.title, step.edits.size(), step.nodesBefore, step.nodesAfter, step.verification);
      const Rules rules = cache.compile(step.action->rules());
      std::unordered_map<std::string_view, size_t> entries;
      for (size_t index = 0; index < step.edits.size(); ++index) {
        throwIfStopped(request_.stop);
        const Edit& edit = step.edits[index];
        const size_t nodesBefore = model.nodeCount();
        timeline.goTo(++done);
        if (edit.effect) content_.steps.back().changes = edit.effect->changes;
        if (edit.kind != Edit::Kind::Rewrite) continue;
        const auto [known, isNew] = entries.try_emplace(edit.rule);
        if (isNew) known->second = appliedEntryFor(edit.rule, rules);
        RuleEntry& entry = content_.applied[known->second];
        entry.nodeChange += static_cast<int64_t>(model.nodeCount() - nodesBefore);
        if (entry.figures.empty() && edit.root && isDrawn()) entry.figures = figuresOf(model, edit, timeline, done);
        if (entry.sites.count++ >= content_.most) continue;
        RewriteNote rewrite = describeRewrite(workspace, number, index);
        entry.sites.first.emplace_back(std::move(rewrite.site), std::move(rewrite.scope), std::move(rewrite.change));
      }
    }
    std::ranges::stable_sort(content_.applied, std::greater(),
                             [](const RuleEntry& entry) { return entry.sites.count; });
  }

  void addOutlook(const Model& model, const Outlook& outlook) {
    for (const Findings& findings : outlook.findings) {
      if (!findings.matches.empty() || !findings.nearMisses.empty())
        content_.found.push_back(entryOf(model, findings, mostCausesDrawn));
    }
    if (isDrawn()) {
      content_.overview.push_back(overviewOf(
          "The model at a glance. ✓ counts the matches in each part, and △ the near misses.", model, outlook.findings));
    }
    content_.forecast = &outlook.forecast;
    for (const FindingsPtr& findings : outlook.forecast.staying)
      content_.staying.push_back(entryOf(model, findings->copy(), 0));
  }

  void addDiff(const ModelPair& models, const ModelDiff& diff) {
    constexpr size_t mostGroupsDrawn = 60;
    content_.diff = &diff;
    content_.groupFigures.resize(std::min(diff.groups.size(), mostGroupsDrawn));
    for (const DiffSide side : {DiffSide::Before, DiffSide::After}) {
      const Model& model = models(side);
      for (size_t i = 0; i < content_.groupFigures.size(); ++i) {
        const ModelDiff::Hunk& hunk = diff.groups[i].hunks[0];
        std::vector<NodeId> nodes = hunk.nodes(side);
        if (hunk.nodes(DiffSide::Before).empty() || hunk.nodes(DiffSide::After).empty())
          append(nodes, hunk.contextOn(side));
        Marks marks;
        addMarks(marks, hunk, side);
        addFigure(content_.groupFigures[i], side == DiffSide::Before ? "Before" : "After", model, nodes,
                  std::move(marks));
      }
    }
  }

  void write() const {
    const auto textOf = format_ == ReportFormat::Html       ? htmlOf
                        : format_ == ReportFormat::Markdown ? markdownOf
                                                            : jsonOf;
    request_.destination.write(textOf(content_));
  }

 private:
  static constexpr size_t mostCausesDrawn = 2;

  RuleEntry entryOf(const Rule& rule) const {
    const Source& source = *rule.span.source;
    const bool isFile = !source.builtIn && !source.name.starts_with('<');
    const std::string file = isFile ? relativeTo(request_.destination.path(), source.name).string() : source.name;
    return {rule.name, rule.doc, textWithoutExamples(rule), source.builtIn ? "" : file, rule.lossy};
  }

  RuleEntry entryOf(const Model& model, const Findings& findings, size_t causesDrawn) {
    throwIfStopped(request_.stop);
    RuleEntry entry = entryOf(*findings.rule);
    entry.sites.count = findings.matches.size();
    for (const Site& site : findings.matches | std::views::take(limit()))
      entry.sites.first.emplace_back(site.name, site.scope,
                                     join(mapped(site.nodes, [&](NodeId id) { return model[id].op.type(); })));
    if (!findings.matches.empty())
      addFigure(entry.figures, "At " + findings.matches[0].name, model, findings.matches[0].nodes,
                tinted(findings.matches[0].nodes, Tint::Good));
    entry.nearMisses = findings.nearMisses.size();
    entry.settled = entry.nearMisses - findings.openCount();
    entry.advice = mapped(findings.advice, &Advice::text);
    for (const Cause& cause : findings.causes) {
      const bool withFigure = entry.causes.size() < causesDrawn && cause.settledBy.empty();
      entry.causes.push_back(causeEntryOf(model, findings, cause, withFigure));
    }
    return entry;
  }

  ptrdiff_t limit() const { return static_cast<ptrdiff_t>(std::min<size_t>(content_.most, PTRDIFF_MAX)); }

  /// A rule whose text was changed between steps has an entry for each text.
  size_t appliedEntryFor(const std::string& name, const Rules& rules) {
    const auto rule = std::ranges::find(rules, name, &Rule::name);
    RuleEntry entry = rule == rules.end() ? RuleEntry{name} : entryOf(**rule);
    const auto same = [&](const RuleEntry& other) { return other.name == name && other.text == entry.text; };
    const size_t index = std::ranges::find_if(content_.applied, same) - content_.applied.begin();
    if (index == content_.applied.size()) content_.applied.push_back(std::move(entry));
    return index;
  }

  CauseEntry causeEntryOf(const Model& model, const Findings& findings, const Cause& cause, bool withFigure) {
    CauseEntry entry{cause.text, {cause.sites.size()}, {}, cause.settledBy};
    if (!cause.settledBy.empty())
      entry.settlement = settlementText(*findings.rule, cause.settledBy, cause.sites.size());
    for (const Difference& difference : findings.nearMisses[cause.sites.at(0)].differences)
      append(entry.parts, difference.parts);
    for (const size_t index : cause.sites | std::views::take(limit())) {
      const Site& site = findings.nearMisses[index];
      entry.sites.first.emplace_back(site.name, site.scope, join(mapped(site.differences, &Difference::message), "; "));
    }
    if (!withFigure) return entry;
    const Site& site = findings.nearMisses[cause.sites[0]];
    std::vector<NodeId> nodes = site.nodes;
    Marks marks = tinted(nodes, Tint::Near);
    for (const Difference& difference : site.differences) {
      if (difference.other) nodes.push_back(difference.other);
      if (!difference.node) continue;
      nodes.push_back(difference.node);
      marks.nodes[difference.node] = {Tint::Bad, "✗"};
    }
    addFigure(entry.figures, "At " + site.name, model, std::move(nodes), std::move(marks));
    return entry;
  }

  void addFigure(std::vector<Figure>& figures, std::string caption, const Model& model, std::vector<NodeId> nodes,
                 Marks marks) const {
    throwIfStopped(request_.stop);
    if (isDrawn()) figures.push_back(figureOf(std::move(caption), model, std::move(nodes), std::move(marks)));
  }

  bool isDrawn() const { return format_ == ReportFormat::Html; }

  const ReportRequest& request_;
  ReportFormat format_;
  Content content_;
};

}  // namespace

Destination reportDestination(const Path& path, const FilesInUse& inUse) {
  reportFormatOf(path);
  return {path, FileKind::Report, inUse};
}

void writeRewriteReport(Workspace& workspace, const Rules& rules, const ReportRequest& request) {
  Gatherer gatherer(Content::Kind::Rewrite, request);
  {
    const size_t position = workspace.position();
    Excursion excursion(workspace);
    gatherer.addSummaries(
        [&](DiffSide side) -> const Model& { return excursion.at(side == DiffSide::Before ? 0 : position); });
  }
  gatherer.addSteps(workspace);
  const Library library;
  const Outlook outlook = outlookOf(workspace.borrowModel(), rules, library, request.stop);
  gatherer.addOutlook(workspace.model(), outlook);
  gatherer.write();
}

void writeDiffReport(const ModelPair& models, const ModelDiff& diff, const ReportRequest& request) {
  Gatherer gatherer(Content::Kind::Diff, request);
  gatherer.addSummaries(models);
  gatherer.addDiff(models, diff);
  gatherer.write();
}

void writeMatchReport(const Model& model, const Outlook& outlook, const ReportRequest& request) {
  Gatherer gatherer(Content::Kind::Match, request);
  gatherer.addSummaries([&](DiffSide) -> const Model& { return model; });
  gatherer.addOutlook(model, outlook);
  gatherer.write();
}

std::string relativeRuleChoice(const Path& holder, const std::string& item) {
  const size_t colon = stampOf(item) ? std::string::npos : item.rfind(':');
  const Path file = item.substr(0, colon);
  const auto isRuleFile = [](const Path& path) { return kindByExtension(path) == FileKind::Rules; };
  if (!isRuleFile(file) && !file.has_parent_path()) return item;
  const Path relative = relativeTo(holder, file);
  const bool readsAsName = !isRuleFile(relative) && !relative.has_parent_path();
  return (readsAsName ? "./" : "") + relative.string() + item.substr(file.string().size());
}

std::string graftCommand(const std::vector<std::string>& arguments) {
  constexpr std::string_view harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  std::string command = "graft";
  for (const std::string& argument : arguments) {
    const bool needsQuotes = argument.empty() || argument.find_first_not_of(harmless) != std::string::npos;
    command += needsQuotes ? " '" : " ";
    for (const char c : argument) command += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    if (needsQuotes) command += '\'';
  }
  return command;
}

}  // namespace graft
