// Compiles a `match` block: expands sub-patterns, gives each name a slot, and decides which names become lists.
#include <set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/form.h"
#include "core/rules/compile.h"

namespace graft {
namespace {

/// The names of a rule, or of one use of a sub-pattern.
struct Names {
  const Definitions& definitions;
  bool visible = false;
  std::map<std::string, int, std::less<>> slots;
  /// By parameter: where the rule has the name that it stands for.
  std::map<std::string, Span, std::less<>> arguments;
};

/// The whole match, a starred pattern or a loop's body.
struct Repetition {
  int parent = -1;
  std::set<int> slots;
};

void markShared(Pattern& pattern) {
  if (pattern.kind == Pattern::Kind::Call) {
    pattern.shared = true;
  } else if (pattern.kind == Pattern::Kind::Either || pattern.kind == Pattern::Kind::Both) {
    for (Pattern& item : pattern.items) markShared(item);
  }
}

bool isCallOrChoice(const Pattern& pattern) {
  return (pattern.kind == Pattern::Kind::Call && !pattern.optionalNode) ||
         (pattern.kind == Pattern::Kind::Either && std::ranges::all_of(pattern.items, isCallOrChoice));
}

class MatchCompiler {
 public:
  MatchCompiler(Rule& rule, Diagnostics& diagnostics) : rule_(rule), diagnostics_(diagnostics) {}

  void run(const RuleSyntax& syntax, const Definitions& definitions) {
    Names names{definitions, true};
    rule_.steps = block(syntax.match, names);
    for (Equation& equation : rule_.equations) {
      for (Pattern& target : equation.targets) findListSlots(target);
      findListSlots(equation.pattern);
    }
    for (Loop& loop : rule_.loops) loop.listSlots = listSlotsOf(loop.listSlots[0]);
    rule_.matchSlotCount = rule_.slots.size();
  }

 private:
  int newSlot(std::string name = {}) {
    rule_.slots.push_back({std::move(name)});
    return occurs(static_cast<int>(rule_.slots.size()) - 1);
  }

  int occurs(int slot) {
    repetitions_[current_].slots.insert(slot);
    return slot;
  }

  int slotFor(std::string_view name, Names& names) {
    const auto found = names.slots.find(name);
    if (found != names.slots.end()) return occurs(found->second);
    return names.slots[std::string(name)] = newSlot(names.visible ? std::string(name) : "");
  }

  /// Returns the repetition's number, which stands in for its list slots until all names have been seen.
  template <class Compile>
  int repeated(Compile compile) {
    const int outer = std::exchange(current_, static_cast<int>(repetitions_.size()));
    repetitions_.push_back({outer});
    compile();
    return std::exchange(current_, outer);
  }

  std::vector<int> listSlotsOf(int repetition) const {
    std::set<int> slots;
    for (int inner = repetition; inner < std::ssize(repetitions_); ++inner) {
      int outer = inner;
      while (outer > repetition) outer = repetitions_[outer].parent;
      if (outer == repetition) slots.insert(repetitions_[inner].slots.begin(), repetitions_[inner].slots.end());
    }
    for (int outer = repetitions_[repetition].parent; outer >= 0; outer = repetitions_[outer].parent) {
      for (const int slot : repetitions_[outer].slots) slots.erase(slot);
    }
    return {slots.begin(), slots.end()};
  }

  void findListSlots(Pattern& pattern) const {
    if (pattern.kind == Pattern::Kind::Star) pattern.listSlots = listSlotsOf(pattern.listSlots[0]);
    for (Pattern& item : pattern.items) findListSlots(item);
  }

  std::vector<SearchStep> block(const std::vector<MatchStatement>& statements, Names& names) {
    // Targets first: they shadow sub-patterns and types, wherever they stand.
    std::vector<std::vector<Pattern>> targets;
    for (const MatchStatement& statement : statements) {
      auto& compiled = targets.emplace_back();
      if (!statement.isLoop)
        compiled = mapped(statement.targets, [&](const Pattern& item) { return target(item, names); });
    }
    std::vector<SearchStep> steps;
    for (size_t i = 0; i < statements.size(); ++i) {
      if (statements[i].isLoop) continue;
      steps.push_back({false, define(std::move(targets[i]), value(statements[i].pattern, names), statements[i].span)});
    }
    for (const MatchStatement& statement : statements) {
      if (statement.isLoop) steps.push_back({true, loop(statement, names)});
    }
    return steps;
  }

  Pattern target(const Pattern& written, Names& names) {
    Pattern result = written;
    if (written.kind == Pattern::Kind::Star) {
      result.listSlots = {repeated([&] { result.items[0] = target(written.items[0], names); })};
    } else if (written.kind == Pattern::Kind::Name && written.text != "_") {
      result.slot = slotFor(written.text, names);
    } else {
      result.kind = Pattern::Kind::Any;
    }
    return result;
  }

  int define(std::vector<Pattern> targets, Pattern pattern, Span span) {
    const auto index = static_cast<int>(rule_.equations.size());
    for (const Pattern& item : targets) {
      const int slot = item.kind == Pattern::Kind::Star ? item.items[0].slot : item.slot;
      if (slot >= 0) rule_.slots[slot].definitions.push_back(index);
    }
    rule_.equations.push_back({span, std::move(targets), std::move(pattern), newSlot()});
    if (const Equation& made = rule_.equations.back(); made.namesSeveralOutputs() && !isCallOrChoice(made.pattern)) {
      diagnostics_.error(made.pattern.span, "only an operator call has several outputs");
    }
    return index;
  }

  int loop(const MatchStatement& statement, Names& names) {
    Loop result{statement.span};
    const auto list = names.slots.find(statement.pattern.text);
    const auto isList = [&](const Repetition& inner) {
      return inner.parent >= 0 && inner.slots.contains(list->second);
    };
    if (list == names.slots.end() || std::ranges::none_of(repetitions_, isList)) {
      diagnostics_.error(statement.pattern.span, "`{0}` is not a list; bind one with `*{0}`", statement.pattern.text);
    } else {
      result.listSlot = list->second;
    }
    result.listSlots = {repeated([&] {
      // The element's name is the loop's own.
      const std::string& name = statement.targets[0].text;
      const auto shadowed = names.slots.extract(name);
      names.slots[name] = result.elementSlot = newSlot();
      result.steps = block(statement.body, names);
      names.slots.erase(name);
      if (shadowed) names.slots[name] = shadowed.mapped();
    })};
    rule_.loops.push_back(std::move(result));
    return static_cast<int>(rule_.loops.size()) - 1;
  }

  Pattern value(const Pattern& written, Names& names) {
    constexpr size_t largestRule = 20'000;
    if (++size_ > largestRule) {
      if (size_ == largestRule + 1)
        diagnostics_.error(rule_.nameSpan, "this rule has over {} parts once its sub-patterns are expanded",
                           largestRule);
      return {Pattern::Kind::Any, written.span};
    }
    switch (written.kind) {
      case Pattern::Kind::Name: return word(written, names);
      case Pattern::Kind::Use: return use(written, names);
      case Pattern::Kind::Call: return call(written, names);
      case Pattern::Kind::Operators:
        diagnostics_.error(written.span,
                           "`{0}` is an operator, so it needs its inputs: `{0}(...)`; names are lower case",
                           written.span.text());
        return {Pattern::Kind::Any, written.span};
      default: break;
    }
    Pattern result = written;
    const auto compileItems = [&] {
      result.items = mapped(written.items, [&](const Pattern& item) { return value(item, names); });
    };
    if (written.kind == Pattern::Kind::Star) {
      result.listSlots = {repeated(compileItems)};
    } else {
      compileItems();
    }
    if (written.shared) markShared(result);
    return result;
  }

  Pattern word(const Pattern& written, Names& names) {
    const std::string& text = written.text;
    Pattern result = written;
    if (!names.slots.contains(text)) {
      const auto named = names.definitions.patterns.find(text);
      if (named != names.definitions.patterns.end() && !named->second->isOperatorSet &&
          named->second->parameters.empty()) {
        return use(written, names);
      }
      if (const auto type = dataTypeNamed(text))
        return {.kind = Pattern::Kind::Typed, .span = written.span, .type = *type};
      if (text == "_" || text == "any") return {Pattern::Kind::Any, written.span};
      if (text == "const") return {Pattern::Kind::Const, written.span};
      if (text == "none") return {Pattern::Kind::Absent, written.span};
      if (text == "true" || text == "false") {
        const int truth = text == "true" ? 1 : 0;
        return {.kind = Pattern::Kind::Number, .span = written.span, .number = {static_cast<double>(truth), truth}};
      }
    }
    result.slot = slotFor(text, names);
    ++rule_.slots[result.slot].reads;
    result.head = names.visible ? written.span : names.arguments[text];
    return result;
  }

  Pattern call(const Pattern& written, Names& names) {
    Pattern result = written;
    result.kind = Pattern::Kind::Call;
    result.callee.clear();
    if (written.kind == Pattern::Kind::Use) {
      result.ops = operatorsIn({.kind = Pattern::Kind::Name, .span = written.head, .text = written.text},
                               names.definitions, diagnostics_);
    } else if (written.callee.empty()) {
      result.ops[0] = resolveOperator(written.ops[0], written.head, names.definitions, diagnostics_);
    } else {
      const Pattern& set = written.callee[0];
      const bool named = set.kind == Pattern::Kind::Both && set.items[0].kind == Pattern::Kind::Name;
      if (named) result.slot = slotFor(set.items[0].text, names);
      result.ops = operatorsIn(named ? set.items[1] : set, names.definitions, diagnostics_);
    }
    if (written.allowsRest && written.rest.text() != "...") result.restSlot = slotFor(written.rest.text(), names);
    result.items = mapped(written.items, [&](const Pattern& item) { return value(item, names); });
    checkArguments(result);
    return result;
  }

  void checkArguments(const Pattern& call) {
    size_t positional = 0;
    std::vector<std::string> given;
    const Form* form = call.ops.size() == 1 ? newestForm(call.ops[0]) : nullptr;
    for (const Pattern& item : call.items) {
      if (item.kind == Pattern::Kind::Keyword) {
        checkKeyword(call.ops, item.text, item.span, diagnostics_);
        if (contains(given, item.text)) diagnostics_.error(item.span, "`{}` is given twice", item.text);
        given.push_back(item.text);
      } else if (item.kind != Pattern::Kind::Star) {
        if (form && positional < form->newest->inputs.size()) given.push_back(form->operands[positional].name);
        checkInputCount(call.ops, ++positional, item.span, diagnostics_);
      }
    }
    if (call.optionalNode && (call.items.empty() || call.items[0].kind == Pattern::Kind::Keyword ||
                              call.items[0].kind == Pattern::Kind::Star)) {
      diagnostics_.error(call.head, "an optional node needs a first input, which stands for it when it is absent");
    }
  }

  Pattern use(const Pattern& written, Names& names) {
    const auto found = names.definitions.patterns.find(written.text);
    if (found == names.definitions.patterns.end()) {
      if (written.text == "_") return call(written, names);
      std::vector<std::string> known = operatorNames();
      for (const auto& [name, pattern] : names.definitions.patterns) known.push_back(name);
      diagnostics_.error(written.head, "unknown pattern `{}`{}", written.text, suggestion(written.text, known));
      return {Pattern::Kind::Any, written.span};
    }
    const NamedPattern& named = *found->second;
    if (named.isOperatorSet) return call(written, names);
    const auto isPlain = [](const Pattern& item) {
      return item.kind != Pattern::Kind::Star && item.kind != Pattern::Kind::Keyword;
    };
    constexpr size_t deepestUse = 32;
    if (contains(expanding_, &named) || expanding_.size() > deepestUse) {
      diagnostics_.error(written.span, "the pattern `{}` contains itself, or is nested too deep", named.name);
    } else if (written.items.size() != named.parameters.size() || written.allowsRest ||
               !std::ranges::all_of(written.items, isPlain)) {
      diagnostics_.error(written.span, "the pattern `{}` takes {}", named.name,
                         counted(named.parameters.size(), "plain argument"));
    } else if (written.optionalNode && written.items.empty()) {
      diagnostics_.error(written.span,
                         "an optional pattern needs a first argument, which stands for it when it is absent");
    } else {
      return expand(named, written, names);
    }
    return {Pattern::Kind::Any, written.span};
  }

  /// An argument is matched once, where its parameter is first bound, however often the parameter is used.
  Pattern expand(const NamedPattern& named, const Pattern& written, Names& names) {
    Names inner{*names.definitions.homes.at(&named)};
    std::vector<Pattern> arguments;
    for (size_t i = 0; i < written.items.size(); ++i) {
      Pattern argument = value(written.items[i], names);
      if (argument.kind != Pattern::Kind::Name) {
        const Pattern parameter{
            .kind = Pattern::Kind::Name, .span = argument.span, .text = named.parameters[i], .slot = newSlot()};
        define({parameter}, std::exchange(argument, parameter), parameter.span);
      }
      inner.slots[named.parameters[i]] = argument.slot;
      inner.arguments[named.parameters[i]] = argument.head;
      arguments.push_back(std::move(argument));
    }
    expanding_.push_back(&named);
    Pattern result = value(named.body, inner);
    expanding_.pop_back();
    if (written.shared) markShared(result);
    if (!written.optionalNode) return result;
    return {Pattern::Kind::Either, written.span, {std::move(result), std::move(arguments[0])}};
  }

  Rule& rule_;
  Diagnostics& diagnostics_;
  std::vector<Repetition> repetitions_{Repetition{}};
  int current_ = 0;
  std::vector<const NamedPattern*> expanding_;
  size_t size_ = 0;
};

}  // namespace

void compileMatch(const RuleSyntax& syntax, const Definitions& definitions, Rule& rule, Diagnostics& diagnostics) {
  MatchCompiler(rule, diagnostics).run(syntax, definitions);
}

}  // namespace graft
