#include "ui/rules/suggestion_cards.h"

#include "core/rules/parser.h"
#include "core/session/session.h"
#include "ui/rules/cards.h"

namespace graft::ui {
namespace {

QVBoxLayout* addCard(QWidget& cards, const QString& heading) {
  QVBoxLayout* column = card();
  column->addWidget(paragraph(heading, Tone::Plain, true));
  cards.layout()->addWidget(column->parentWidget());
  cards.show();
  return column;
}

void addFix(QWidget& cards, const Fix& fix, Requests& requests) {
  QVBoxLayout* column = addCard(cards, qt("A fix: " + fix.title));
  for (const TextEdit& edit : fix.edits) {
    const ChangedLines lines = linesChangedBy(fix.text, edit);
    addCode(column, lines.before, "− ", Tone::Faint);
    addCode(column, lines.after, "+ ", Tone::Plain);
  }
  column->addWidget(paragraph(sentence(fix.outcome()) + ".", Tone::Faint));
  if (!fix.warning().empty()) column->addWidget(paragraph("△ " + sentence(fix.warning()) + ".", Tone::Near));
  if (fix.file == querySourceName) return;
  column->addWidget(
      button("Fix the rule", [&requests, fix] { Q_EMIT requests.fixWanted(fix); }, true), 0, Qt::AlignLeft);
}

void addClosest(QWidget& cards, const ClosestAttempt& closest, const std::string& rule, Selection& selection) {
  QVBoxLayout* column = addCard(cards, "No match and no near miss");
  column->addWidget(new ElidedLabel(qt("The closest attempt is at " + closest.site.name), Tone::Faint));
  for (const Difference& difference : closest.site.differences)
    column->addWidget(paragraph("✗ " + sentence(difference.message)));
  if (!closest.note().empty()) column->addWidget(paragraph(sentence(closest.note()) + ".", Tone::Faint));
  const auto pick = [&selection, rule, site = closest.site] { selection.pickSite(rule, site); };
  column->addWidget(button("Show the closest attempt", pick), 0, Qt::AlignLeft);
}

}  // namespace

QWidget* suggestionCards(Document& document, Selection& selection, Requests& requests) {
  // The selection asks, so that a newer question takes the place of an older one.
  const QPointer cards = new QWidget;
  (new QVBoxLayout(cards))->setContentsMargins({});
  cards->hide();
  const LiveFindings& picked = *selection.findings();
  const std::string& name = picked.rule->name;
  const bool mayFix = !picked.rule->span.source->builtIn;
  if (const Site* site = selection.site()) {
    if (!mayFix || site->differences.empty()) return cards;
    document.query(
        &selection, Document::Kind::Question, "Looking for fixes",
        [name, site = *site](Session& session, auto& stop) {
          return session.project().fixFor(session.rule(name), site, stop);
        },
        [cards, &requests](const std::optional<Fix>& fix) {
          if (cards && fix) addFix(*cards, *fix, requests);
        });
  } else if (picked.nearMisses.empty() ? picked.matches.empty() : mayFix) {
    // A copy shares its sites, and keeps its rule alive.
    document.query(
        &selection, Document::Kind::Question, "Looking for fixes",
        [picked, snapshot = document.snapshot()](Session& session, auto& stop) {
          return session.project().suggestionsFor(picked, snapshot->forecastIfAny(), stop);
        },
        [cards, name, &selection, &requests](const Suggestions& found) {
          if (!cards) return;
          if (found.closest) addClosest(*cards, *found.closest, name, selection);
          for (const Fix& fix : found.fixes) addFix(*cards, fix, requests);
        });
  }
  return cards;
}

}  // namespace graft::ui
