// The pages of the Why panel that are about all rules: the forecast, and "Why not here?".
#include <QPointer>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "ui/rules/cards.h"
#include "ui/rules/edit_advice.h"
#include "ui/rules/why_panel.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

QWidget* noticeCard(Document& document, const Forecast& forecast) {
  QVBoxLayout* inside = card();
  inside->parentWidget()->setObjectName("notice");
  inside->addWidget(paragraph("△ Weights are inputs", Tone::Plain, true));
  inside->addWidget(paragraph(qt(forecast.notice() + ".")));
  addEditAdvice(inside, document, forecast.edits,
                [](const EditAdvice& advice) { return std::holds_alternative<FreezeWeights>(advice.edit); });
  return inside->parentWidget();
}

/// The rules that do the most, those that merely tidy up in one line.
void addApplied(QVBoxLayout* column, const Snapshot& snapshot, Selection& selection) {
  std::vector<std::pair<size_t, std::string>> listed;
  size_t others = 0;
  for (const auto& [name, count] : snapshot.forecast->applied) {
    const Rule& rule = *snapshot.findingsOf(name)->rule;
    if (rule.span.source->builtIn && (rule.isPass || rule.topic == "noops")) {
      others += count;
    } else {
      listed.emplace_back(count, name);
    }
  }
  if (listed.empty()) return;
  // Fusions are what one comes for.
  std::ranges::stable_sort(listed, std::greater(), [&](const auto& entry) {
    const Rule& rule = *snapshot.findingsOf(entry.second)->rule;
    return std::tuple(!rule.span.source->builtIn, !rule.quiet, entry.first);
  });
  column->addSpacing(4);
  column->addWidget(paragraph("It would apply", Tone::Plain, true));
  auto* lines = new QVBoxLayout;
  lines->setSpacing(3);
  column->addLayout(lines);
  constexpr size_t mostListed = 8;
  for (size_t i = 0; i < listed.size(); ++i) {
    const auto& [count, name] = listed[i];
    if (i >= mostListed) {
      others += count;
      continue;
    }
    auto* line = new ElidedLabel(qt(fmt::format("{} × {}", count, name)));
    line->onClick([&selection, rule = name] { selection.pickRule(rule); });
    lines->addWidget(line);
  }
  if (others > 0) lines->addWidget(paragraph(qt("and " + counted(others, "other rewrite")), Tone::Faint));
}

}  // namespace

void WhyPanel::showOverview() {
  QVBoxLayout* column = startAnew();
  if (const auto& snapshot = document_.snapshot()) {
    size_t matches = 0;
    size_t misses = 0;
    size_t settled = 0;
    for (const FindingsPtr& findings : snapshot->findings) {
      matches += findings->matches.size();
      misses += findings->openCount();
      settled += findings->nearMisses.size() - findings->openCount();
    }
    const std::string counts =
        counted(matches, "match", "matches") + " and " + counted(misses, "near miss", "near misses");
    const std::optional<Forecast>& forecast = snapshot->forecast;
    if (forecast && forecast->overridableWeights > 0) column->addWidget(noticeCard(document_, *forecast));
    awaitsForecast_ = !forecast && !document_.isIdle();
    if (awaitsForecast_) {
      column->addWidget(title(snapshot->isPending ? "Looking for sites…" : "Working out what Apply all would leave…"));
    } else if (!forecast || !forecast->hasRewrites) {
      column->addWidget(title(qt(counts)));
    } else {
      addForecast(column, *snapshot);
      column->addSpacing(4);
      const std::string more = settled == 0 ? "" : fmt::format(", and {} that Apply all settles", settled);
      column->addWidget(paragraph(qt("As it is, the model has " + counts + more + "."), Tone::Faint));
    }
    column->addWidget(paragraph(
        "Pick a rule on the left, or press F8 to go from site to site. Right-click any node to ask why no rule "
        "matches there.",
        Tone::Faint));
  }
  column->addStretch();
}

void WhyPanel::addForecast(QVBoxLayout* column, const Snapshot& snapshot) {
  const Forecast& forecast = *snapshot.forecast;
  column->addWidget(title(qt(forecast.headline())));
  if (!forecast.failure.empty()) return;
  const bool isClear = forecast.staying.empty() && forecast.overridableWeights == 0;
  column->addWidget(
      isClear ? paragraph("✓ " + sentence(forecast.remainder()) + ".", Tone::Good)
              : paragraph(sentence(forecast.remainder()) + (forecast.staying.empty() ? "." : ":"), Tone::Near));
  std::vector<std::pair<const LiveFindings*, const LiveCause*>> causes;
  for (const FindingsPtr& staying : forecast.staying) {
    for (const LiveCause& cause : staying->causes) causes.emplace_back(staying.get(), &cause);
  }
  // What can be mended comes first.
  std::ranges::stable_sort(causes, std::greater(), [](const auto& entry) {
    const SiteList& sites = entry.second->sites;
    return std::pair(std::ranges::any_of(sites.front().remedies, &Remedy::completes), sites.size());
  });
  constexpr size_t mostCards = 12;
  for (const auto& [staying, cause] : std::span(causes).first(std::min(causes.size(), mostCards)))
    column->addWidget(stayingCard(*staying, *cause));
  if (causes.size() > mostCards)
    column->addWidget(paragraph(qt("and " + counted(causes.size() - mostCards, "rarer cause")), Tone::Faint));
  for (const std::string& warning : std::span(forecast.warnings).first(std::min(forecast.warnings.size(), mostCards)))
    column->addWidget(paragraph("△ " + sentence(warning) + ".", Tone::Near));
  addApplied(column, snapshot, selection_);
}

QWidget* WhyPanel::stayingCard(const LiveFindings& staying, const LiveCause& cause) {
  const Site& first = cause.sites.front();
  QVBoxLayout* inside = card();
  inside->addWidget(paragraph(qt(fmt::format("{} × {}", cause.sites.size(), staying.rule->name)), Tone::Plain, true));
  inside->addWidget(paragraph(sentence(cause.text) + "."));
  addEditAdvice(inside, document_, document_.snapshot()->forecast->edits,
                [&](const EditAdvice& advice) { return advice.cures(*staying.rule, first); });
  std::vector<QWidget*> buttons;
  const auto cure = std::ranges::find_if(first.remedies, &Remedy::completes);
  if (cure != first.remedies.end() && !first.isOutranked) {
    if (cure->kind == Remedy::Kind::Steps)
      inside->addWidget(paragraph(qt("It matches after " + cure->text() + "."), Tone::Faint));
    buttons.push_back(remedyButton(*cure));
  }
  buttons.push_back(button("Show", [this, name = staying.rule->name, first] { selection_.pickSite(name, first); }));
  addRow(inside, buttons);
  return inside->parentWidget();
}

void WhyPanel::showClosest(NodeId node) {
  showsNode_ = true;
  awaitsForecast_ = false;
  const QPointer<QVBoxLayout> column = startAnew();
  column->addWidget(title("Why not here?"));
  QLabel* lead = paragraph("Trying the rules…");
  column->addWidget(lead);
  column->addStretch();
  document_.askClosest(node, [this, column, lead](const Prospects& prospects) {
    if (!column) return;
    lead->setText(qt(prospects.headline() + "."));
    lead->setVisible(document_.isWhole());
    setTone(lead, prospects.takenBy.empty() ? Tone::Plain : Tone::Good);
    for (const Closest& left : prospects.staying) addAttempt(column, left);
    auto* advice = new QVBoxLayout;
    column->insertLayout(column->count() - 1, advice);
    addEditAdvice(advice, document_, prospects.edits, [](const EditAdvice&) { return true; });
    column->insertWidget(column->count() - 1,
                         paragraph("Each rule's closest attempt at this node, the closest first.", Tone::Faint));
    for (const Closest& attempt : prospects.attempts) addAttempt(column, attempt);
  });
}

void WhyPanel::addAttempt(QVBoxLayout* column, const Closest& attempt) {
  const auto& [rule, site] = attempt;
  const std::string promise = site.differences.empty() ? "matches" : promiseOf(*rule, site);
  auto* name = new ElidedLabel(qt((promise.empty() ? "△ " : "✓ ") + rule->name));
  name->setFont(textFont(13, true));
  name->onClick([this, picked = rule->name, site] { selection_.pickSite(picked, site); });
  column->insertWidget(column->count() - 1, name);
  const std::string differences = join(mapped(site.differences, &Difference::message), "; ");
  QLabel* text = paragraph(sentence(!promise.empty()  ? "it " + promise
                                    : site.isForecast ? "after that, " + differences
                                                      : differences) +
                               ".",
                           Tone::Faint);
  text->setContentsMargins(16, 0, 0, 4);
  column->insertWidget(column->count() - 1, text);
}

}  // namespace graft::ui
