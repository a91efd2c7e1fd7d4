#include "ui/debugger/apply_stepper.h"

#include <QToolButton>

#include "core/base/text.h"
#include "core/session/session.h"

namespace graft::ui {

namespace {

/// Opening a file in the editor reads the rules again, and must not end a run.
bool isSameRule(const Rule* a, const Rule* b) {
  return a->name == b->name && a->span.source->text == b->span.source->text;
}

}  // namespace

ApplyStepper::ApplyStepper(Shell& shell, Tracing& tracing, BreakpointStore& store)
    : shell_(shell), tracing_(tracing), store_(store) {
  setObjectName("heading");
  text_->setObjectName("rewriteSentence");
  slider_->setObjectName("rewriteSlider");
  slider_->setFixedWidth(170);
  slider_->setTracking(false);
  checks_->setToolTip(tooltip("Runs each rewrite's site before and after, and stops at one whose results differ."));
  breakpoints_->setMenu(new QMenu(this));
  buttons_->setSpacing(0);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(10, 3, 10, 3);
  row->setSpacing(10);
  row->addLayout(buttons_);
  row->addWidget(slider_);
  row->addWidget(text_, 1);
  row->addWidget(checks_);
  row->addWidget(breakpoints_);
  row->addWidget(button("Stop here", [this] { end(); }));

  const auto showBreakpoints = [this] {
    const Breakpoints& all = store_.all();
    breakpoints_->setText(qt(counted(all.rules.size() + all.lines.size() + all.nodes.size(), "breakpoint")));
    checks_->setChecked(all.onFailedCheck);
  };
  showBreakpoints();
  connect(&store_, &BreakpointStore::changed, this, showBreakpoints);
  connect(checks_, &QCheckBox::clicked, this,
          [this](bool on) { store_.change([on](Breakpoints& all) { all.onFailedCheck = on; }); });
  connect(breakpoints_->menu(), &QMenu::aboutToShow, this, [this] { listBreakpoints(*breakpoints_->menu()); });
  connect(slider_, &QSlider::valueChanged, this, &ApplyStepper::goTo);
  connect(&shell.document(), &Document::snapshotChanged, this, &ApplyStepper::follow);
  hide();
}

void ApplyStepper::addButtons(const QList<QAction*>& actions) {
  for (QAction* action : actions) buttons_->addWidget(toolButton(action));
}

void ApplyStepper::listBreakpoints(QMenu& menu) {
  menu.clear();
  const auto list = [&](const std::string& text, const std::function<void(Breakpoints&)>& remove) {
    QAction* action = menu.addAction(qt(text).replace('&', "&&"), this, [this, remove] { store_.change(remove); });
    action->setCheckable(true);
    action->setChecked(true);
  };
  for (const std::string& rule : store_.all().rules)
    list("The rule " + rule, [rule](Breakpoints& all) { all.rules.erase(rule); });
  for (const Breakpoints::Line& line : store_.all().lines)
    list("At " + line.text(), [line](Breakpoints& all) { all.lines.erase(line); });
  if (!store_.all().nodes.empty())
    list("At " + counted(store_.all().nodes.size(), "node"), [](Breakpoints& all) { all.nodes.clear(); });
  if (menu.isEmpty())
    menu.addAction("Click beside a line's number, or use the Debug menu for a rule or a node.")->setEnabled(false);
}

void ApplyStepper::start() {
  Document* document = &shell_.document();
  document->command(
      "Applying all rules", [this, document, self = QPointer(this)](Session& session, const std::stop_token& stop) {
        auto run = std::make_shared<const Run>(session.project().startRun(stop), session.library(), session.rules());
        document->onWindowThread([this, self, run = std::move(run)] {
          if (!self) return;
          pause_ = {};
          run_ = run;
          if (!run->rewrites.rewrites().empty()) return;
          end();
          tracing_.stop("no rule has anything to rewrite");
        });
      });
}

void ApplyStepper::end() {
  run_.reset();
  if (!tracing_.hasSteps()) tracing_.stop();
  hide();
  shell_.selection().mark("rewrite", {});
  shell_.refresh();
}

bool ApplyStepper::canMove(bool forwards) const {
  return run_ && pause_.position != (forwards ? run_->rewrites.rewrites().size() : 0);
}

void ApplyStepper::post(const QString& activity, Move step) {
  if (!run_) return;
  tracing_.release();
  Document* document = &shell_.document();
  document->command(activity, [this, document, self = QPointer(this), run = run_, step = std::move(step)](
                                  Session& session, const std::stop_token& stop) {
    document->onWindowThread([this, self, pause = step(run->rewrites, session, stop)] {
      if (self) pause_ = pause;
    });
  });
}

void ApplyStepper::goTo(size_t position) {
  post("Going to the rewrite", [position](const ApplyRun& run, Session& session, auto&) {
    session.project().goTo(run, position);
    return ApplyRun::Pause{position};
  });
}

// From where the engine is, so that no quick press of a key is lost.
void ApplyStepper::move(bool forwards) {
  post("Going to the rewrite", [forwards](const ApplyRun& run, Session& session, auto&) {
    const size_t from = run.positionIn(session.project().history()).value_or(0);
    const size_t position = forwards ? std::min(from + 1, run.rewrites().size()) : std::max<size_t>(from, 1) - 1;
    session.project().goTo(run, position);
    return ApplyRun::Pause{position};
  });
}

void ApplyStepper::resume(bool forwards) {
  post("Rewriting up to a breakpoint", [forwards, shown = pause_, breakpoints = store_.all()](
                                           const ApplyRun& run, Session& session, const std::stop_token& stop) {
    const size_t position = run.positionIn(session.project().history()).value_or(0);
    return session.project().resume(run, position == shown.position ? shown : ApplyRun::Pause{position}, forwards,
                                    breakpoints, stop);
  });
}

void ApplyStepper::follow() {
  if (!run_) return;
  using Place = std::optional<std::pair<size_t, Site>>;
  const auto work = [run = run_](Session& session, auto&) -> Place {
    const std::optional<size_t> position = run->rewrites.positionIn(session.project().history());
    if (!position || !std::ranges::equal(run->rules, session.rules(), isSameRule)) return std::nullopt;
    return std::pair(*position, run->rewrites.siteAt(session.model(), *position));
  };
  shell_.document().query(this, Document::Kind::Details, "Finding the rewrite", work,
                          [this, run = run_](const Place& place) {
                            if (run != run_) return;
                            place ? show(place->first, place->second) : end();
                          });
}

void ApplyStepper::show(size_t position, const Site& next) {
  const std::vector<ApplyRun::Rewrite>& all = run_->rewrites.rewrites();
  if (position != pause_.position) pause_ = {position};  // Undo and redo move it too.
  const QSignalBlocker quiet(slider_);
  slider_->setRange(0, static_cast<int>(all.size()));
  slider_->setValue(static_cast<int>(position));
  setVisible(true);
  shell_.refresh();

  const std::string& warning = run_->rewrites.warning();
  std::string text;
  Marks marks;
  if (position == all.size()) {
    text = warning.empty() ? fmt::format("all {} made", counted(all.size(), "rewrite is", "rewrites are")) : warning;
    tracing_.stop("no rewrite is left");
  } else {
    const ApplyRun::Rewrite& rewrite = all[position];
    text = fmt::format("{}next is rewrite {} of {}{}: {}{}",
                       pause_.reason.empty() ? "" : "stopped at " + pause_.reason + "; ", position + 1, all.size(),
                       warning.empty() ? "" : " (the rules never settle)", rewrite.rule,
                       rewrite.site.empty() ? "" : " at " + rewrite.site);
    if (next.root) {
      marks.frames.push_back({next.nodes, pause_.failedCheck ? Tint::Bad : Tint::Accent, "next: " + rewrite.rule});
      tracing_.start({rewrite.rule, next.root, next, pause_.line});
      shell_.selection().reveal(next.nodes);
    } else {
      tracing_.stop("this rewrite removes what belongs to no node");
    }
  }
  text_->setText(sentence(text));
  setTone(text_, pause_.failedCheck                           ? Tone::Bad
                 : !warning.empty() || !pause_.reason.empty() ? Tone::Near
                                                              : Tone::Plain);
  shell_.selection().mark("rewrite", std::move(marks));
}

}  // namespace graft::ui
