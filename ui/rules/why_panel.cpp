#include "ui/rules/why_panel.h"

#include <QPointer>

#include "core/base/algorithm.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "ui/rules/cards.h"
#include "ui/rules/edit_advice.h"
#include "ui/rules/rule_text.h"
#include "ui/rules/suggestion_cards.h"
#include "ui/shell/mismatch_view.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

void addBindings(QVBoxLayout* column, const Site& site) {
  if (site.bindings.empty()) return;
  column->addSpacing(4);
  column->addWidget(paragraph("Bindings", Tone::Plain, true));
  auto* grid = new QGridLayout;
  grid->setHorizontalSpacing(12);
  grid->setVerticalSpacing(2);
  grid->setColumnStretch(1, 1);
  SharedEnds ends;
  for (const Binding& binding : site.bindings) {
    if (binding.text.starts_with('/')) ends.add(binding.text);
  }
  for (const Binding& binding : site.bindings) {
    if (binding.text.empty()) continue;
    const int row = grid->rowCount();
    auto* name = new ElidedLabel(qt(binding.name), Tone::Accent);
    name->setFont(codeFont(12, true));
    name->setMinimumWidth(name->sizeHint().width());
    grid->addWidget(name, row, 0);
    auto* text = new ElidedLabel(qt(binding.text));
    if (binding.text.starts_with('/')) text->setBrief(qt(ends.shortened(binding.text)));
    grid->addWidget(text, row, 1);
    if (!binding.detail.empty()) grid->addWidget(new ElidedLabel(qt(binding.detail), Tone::Faint), row + 1, 1);
  }
  column->addLayout(grid);
}

/// Whether it is about the whole site, and not one difference.
bool isForAll(const Remedy& remedy) { return remedy.kind == Remedy::Kind::Set || remedy.kind == Remedy::Kind::Steps; }

bool concerns(const Remedy& remedy, const Difference& difference) {
  if (isForAll(remedy)) return false;
  if (remedy.kind == Remedy::Kind::Opset) return difference.kind == DifferenceKind::Opset;
  if (remedy.kind == Remedy::Kind::Shared)
    return difference.kind == DifferenceKind::OtherUse && difference.pattern->span == remedy.span;
  return difference.kind != DifferenceKind::Opset;
}

}  // namespace

WhyPanel::WhyPanel(Document& document, Selection& selection, Requests& requests)
    : document_(document), selection_(selection), requests_(requests) {
  setObjectName("why");
  connect(&selection, &Selection::changed, this, &WhyPanel::follow);
  connect(&document, &Document::activityChanged, this, [this] {
    // The forecast was cancelled, or it failed.
    if (awaitsForecast_ && document_.isIdle()) refresh();
  });
  connect(&selection, &Selection::whyNotWanted, this, &WhyPanel::showClosest);
  refresh();
}

void WhyPanel::follow() {
  const bool hasForecast = document_.snapshot() && document_.snapshot()->forecast;
  const bool isForecastNews = hasForecast && !hadForecast_;
  hadForecast_ = hasForecast;
  // It changes nothing about a match, and an answer at a node has its own.
  const Site* site = selection_.site();
  if (!isForecastNews || !(showsNode_ || (site && site->differences.empty()))) refresh();
}

void WhyPanel::refresh() {
  showsNode_ = awaitsForecast_ = false;
  const LiveFindings* findings = selection_.findings();
  if (!findings) {
    showOverview();
  } else if (selection_.site()) {
    showSite(*findings, *selection_.site());
  } else {
    showRule(*findings);
  }
}

void WhyPanel::showRule(const LiveFindings& findings) {
  const Rule& rule = *findings.rule;
  QVBoxLayout* column = startAnew();
  column->addWidget(title(qt(rule.name)));
  if (!rule.doc.empty()) column->addWidget(paragraph(qt(rule.doc), Tone::Faint));
  column->addWidget(suggestionCards(document_, selection_, requests_));
  if (!rule.isPass) {
    column->addWidget(new RuleText(rule, nullptr));
    addRow(column, {editLink("Edit", rule.nameSpan)});
  }
  if (rule.changesModel() && !findings.matches.empty() && document_.isWhole()) {
    addRow(column, {button(
                        QString("Apply at all %1").arg(findings.matches.size()),
                        [this, name = rule.name] { document_.applyRule(name); }, true),
                    button("Next site", [this] { selection_.stepThroughSites(true); })});
  }
  if (const std::optional<Forecast>& forecast = document_.snapshot()->forecast;
      forecast && forecast->applied.contains(rule.name))
    column->addWidget(
        paragraph(qt("Apply all would use it " + counted(forecast->applied.at(rule.name), "time") + ".")));
  for (const Advice& advice : findings.advice) {
    column->addWidget(paragraph(qt(advice.text()) + "."));
    addRow(column, {remedyButton(advice.remedy)});
  }
  if (const Forecast* forecast = document_.snapshot()->forecastIfAny()) {
    addEditAdvice(column, document_, forecast->edits, [&](const EditAdvice& advice) {
      return std::ranges::any_of(advice.cured, [&](const auto& site) { return site.first == rule.name; });
    });
  }
  column->addStretch();
}

void WhyPanel::showSite(const LiveFindings& findings, const Site& site) {
  const Rule& rule = *findings.rule;
  const bool matches = site.differences.empty();
  QVBoxLayout* column = startAnew();
  const std::string promise = promiseOf(rule, site);
  const std::string verdict = matches           ? "matches"
                              : site.isForecast ? "will not match"
                              : promise.empty() ? "does not match"
                                                : promise + ",";
  column->addWidget(title(qt(fmt::format("{} {} at {}", rule.name, verdict, site.name))));
  addOutcome(column, rule, site);
  const bool allThere = std::ranges::none_of(site.differences, [](const Difference& d) {
    return d.kind == DifferenceKind::Op || d.kind == DifferenceKind::MissingNode;
  });
  const std::string differ = counted(site.differences.size(), "thing differs.", "things differ.");
  const std::string lead = matches            ? rule.doc
                           : !promise.empty() ? "As the model is now, " + differ
                           : site.isForecast  ? "After Apply all, " + differ
                           : allThere         ? "Every operator is in place. " + differ
                                              : differ;
  if (!lead.empty()) column->addWidget(paragraph(qt(lead), Tone::Faint));
  if (site.isForecast) {
    addRow(column, {editLink("Edit", site.differences[0].span)});
  } else if (!rule.isPass) {
    Requests* requests = &requests_;
    addRow(column, {link("Step through", [requests] { Q_EMIT requests->traceWanted(); }),
                    editLink("Edit", matches ? rule.nameSpan : site.differences[0].span),
                    link(matches ? "Keep as example" : "Keep as counterexample",
                         [requests, matches] { Q_EMIT requests->exampleWanted(matches); })});
  }
  for (size_t i = 0; i < site.differences.size(); ++i) column->addWidget(differenceCard(findings, site, i));
  if (const Forecast* forecast = document_.snapshot()->forecastIfAny(); forecast && !matches)
    addEditAdvice(column, document_, forecast->edits,
                  [&](const EditAdvice& advice) { return advice.cures(rule, site); });
  column->addWidget(suggestionCards(document_, selection_, requests_));
  if (matches && rule.changesModel() && document_.isWhole()) column->addWidget(previewCard(findings, site));
  if (!site.rivals.empty())
    column->addWidget(paragraph(qt("⇄ Competes for a node with " + joinWords(site.rivals, "and") +
                                   ". When all rules are applied, the earlier one wins."),
                                Tone::Near));
  if (!rule.isPass) column->addWidget(new RuleText(rule, &site));
  addBindings(column, site);
  column->addStretch();
}

void WhyPanel::addOutcome(QVBoxLayout* column, const Rule& rule, const Site& site) {
  const auto cure = std::ranges::find_if(site.remedies, isForAll);
  if (!site.isSettled() && cure == site.remedies.end()) return;
  QVBoxLayout* inside = card();
  if (site.isSettled()) {
    inside->addWidget(paragraph("✓ It needs no attention", Tone::Good, true));
    inside->addWidget(paragraph(qt("Under Apply all, " + settlementText(rule, site.settledBy) + ".")));
  }
  if (cure != site.remedies.end()) {
    if (promiseOf(rule, site).empty()) inside->addWidget(paragraph(qt("It matches after " + cure->text() + ".")));
    addRow(inside, {remedyButton(*cure)});
  }
  column->addWidget(inside->parentWidget());
}

QPushButton* WhyPanel::editLink(const QString& text, Span place) {
  return link(text, [this, place] { Q_EMIT requests_.editWanted(place); });
}

QPushButton* WhyPanel::remedyButton(const Remedy& remedy) {
  QPushButton* result = remedy.kind == Remedy::Kind::Steps ? stepsButton(remedy) : stepButton(remedy);
  result->setEnabled(document_.isWhole() || remedy.kind == Remedy::Kind::Shared);
  return result;
}

QPushButton* WhyPanel::stepsButton(const Remedy& remedy) {
  // Each step is what its own button does.
  const std::vector<QPushButton*> steps = mapped(remedy.steps, [this](const Remedy& step) { return stepButton(step); });
  QPushButton* all = button(
      steps.size() == 2 ? QString("Take both steps") : QString("Take all %1 steps").arg(steps.size()),
      [steps] { std::ranges::for_each(steps, &QPushButton::click); }, true);
  for (QPushButton* step : steps) {
    step->setParent(all);
    step->hide();
  }
  return all;
}

QPushButton* WhyPanel::stepButton(const Remedy& remedy) {
  if (remedy.kind == Remedy::Kind::Opset) {
    return button(
        QString("Convert to opset %1").arg(remedy.opset),
        [this, opset = remedy.opset] { document_.convertOpset(opset); }, true);
  }
  if (remedy.kind == Remedy::Kind::Rule || remedy.kind == Remedy::Kind::Set)
    return button(
        qt("Apply " + remedy.name + " first"), [this, name = remedy.name] { document_.applyRule(name); }, true);
  const bool isEditable = !remedy.span.source->builtIn;
  QPushButton* mark = button(qt("Mark " + remedy.name + " as shared"), [this, isEditable, span = remedy.span] {
    if (isEditable) {
      Q_EMIT requests_.sharedWanted(span);
    } else {
      document_.markShared(span);
    }
  });
  mark->setToolTip(
      tooltip(QString("The node then stays for its other users. ") +
              (isEditable ? "This changes the rule in the editor." : "This changes the rule in this window only.")));
  return mark;
}

QWidget* WhyPanel::differenceCard(const LiveFindings& findings, const Site& site, size_t index) {
  const Difference& difference = site.differences[index];
  auto* badge = new QLabel(QString::number(index + 1));
  badge->setObjectName("badge");
  badge->setFixedSize(20, 20);
  badge->setAlignment(Qt::AlignCenter);
  auto* body = new QVBoxLayout;
  QVBoxLayout* column = card();
  auto* row = new QHBoxLayout;
  row->setSpacing(10);
  row->addWidget(badge, 0, Qt::AlignTop);
  row->addLayout(body, 1);
  column->addLayout(row);

  body->addWidget(paragraph(sentence(difference.message), Tone::Plain, true));
  addParts(body, difference);
  const LiveFindings* staying = site.isForecast ? document_.snapshot()->stayingOf(findings.rule->name) : nullptr;
  const auto alike = std::ranges::count_if((staying ? *staying : findings).nearMisses, [&](const Site& other) {
    return other.nodes != site.nodes && contains(mapped(other.differences, &Difference::cause), difference.cause);
  });
  const std::string place =
      fmt::format("Line {} of {}.", difference.span.line(), Path(difference.span.source->name).filename().string());
  body->addWidget(
      paragraph(qt((alike > 0 ? "The same at " + counted(alike, "other site") + ".\n" : "") + place), Tone::Faint));

  std::vector<QWidget*> buttons;
  // Where one button does it all, the rules that only help would distract from it.
  const bool hasCure = std::ranges::any_of(site.remedies, isForAll);
  for (const Remedy& remedy : site.remedies) {
    if (hasCure && remedy.kind == Remedy::Kind::Rule) continue;
    if (concerns(remedy, difference)) buttons.push_back(remedyButton(remedy));
  }
  const NodeId blamed = difference.other ? difference.other : difference.node;
  buttons.push_back(button("Show", [this, blamed] { selection_.reveal({blamed}); }));
  buttons.back()->setToolTip("Go to the node in the graph.");
  addRow(body, buttons);
  return column->parentWidget();
}

QWidget* WhyPanel::previewCard(const LiveFindings& findings, const Site& site) {
  const std::string& name = findings.rule->name;
  QVBoxLayout* column = card();
  std::vector<QWidget*> buttons{button("Apply here", [this, name, site] { document_.applySite(name, site); }, true)};
  if (findings.matches.size() > 1)
    buttons.push_back(
        button(QString("Apply at all %1").arg(findings.matches.size()), [this, name] { document_.applyRule(name); }));
  addRow(column, buttons);
  const QPointer<QLabel> verdict = paragraph("Checking this rewrite…", Tone::Faint);
  verdict->setObjectName("verdict");
  column->addWidget(verdict);
  document_.askPreview(name, site, [verdict, column, name, site, requests = &requests_](const Preview& preview) {
    if (!verdict) return;
    const Verification& check = preview.verification;
    verdict->setText(rewriteVerdictOf(check));
    setTone(verdict, toneOf(check));
    if (QWidget* numbers = check.mismatch ? mismatchView(check) : nullptr) {
      numbers->setFixedHeight(240);
      column->addWidget(numbers);
    }
    auto* lines = new QVBoxLayout;
    lines->setSpacing(2);
    column->addLayout(lines);
    addCode(lines, preview.removed, "− ", Tone::Faint);
    addCode(lines, preview.added, "+ ", Tone::Plain);
    if (!preview.omitted.empty()) lines->addWidget(paragraph(qt(preview.omitted), Tone::Faint));
    addRow(column, {link("Before and after", [requests] { Q_EMIT requests->previewWanted(); }),
                    link("Its values", [=] { Q_EMIT requests->valuesWanted(name, site); })});
  });
  return column->parentWidget();
}

}  // namespace graft::ui
