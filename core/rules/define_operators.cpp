// Turns the declarations of a file into definitions, each after those that it calls.
#include <fmt/ranges.h>

#include <mutex>

#include "core/base/algorithm.h"
#include "core/rules/compile.h"
#include "core/rules/declared_operator.h"
#include "core/rules/python_habits.h"

namespace graft {
namespace {

/// Copies a compiled declaration with the helpers that it calls, and writes down what it means.
class Copier {
 public:
  explicit Copier(DeclaredOperator& target) : target_(target) {}

  /// Returns a text that is equal for equal meanings.
  std::string run(const OperatorSyntax& syntax) && {
    meaning_ = syntax.op.name();
    for (const Parameter& input : target_.schema.inputs)
      meaning_ += input.variadic ? " *" : input.optional ? " ?" : " 1";
    for (const AttributeSpec& spec : target_.schema.attributes) {
      const TensorPtr value = constantOf(Attribute::of({}, spec.fallback));
      meaning_ +=
          fmt::format(" {}:{}={}", spec.name, static_cast<int>(spec.type),
                      isPlain(value->element()) ? *value->bytes() : fmt::to_string(fmt::join(value->strings(), "\n")));
    }
    for (const OperatorParameter& parameter : syntax.parameters) {
      if (parameter.fallback) meaning_ += " " + parameter.name;
    }
    const Region region = add(syntax.span);
    target_.body = syntax.body;
    for (Statement& statement : target_.body) {
      statement.span = region.moved(statement.span);
      adopt(statement.target, region);
      adopt(statement.value, region);
    }
    return std::move(meaning_);
  }

 private:
  struct Region {
    Span from, to;

    Span moved(Span span) const {
      if (!from.contains(span)) return to;
      return {to.source, to.begin + span.begin - from.begin, to.begin + span.end - from.begin};
    }
  };

  Region add(Span span) {
    std::string& text = target_.source.text;
    const auto begin = static_cast<uint32_t>(text.size());
    text += std::string(span.text()) + '\n';
    return {span, {&target_.source, begin, begin + span.end - span.begin}};
  }

  void adopt(Expr& expr, const Region& region) {
    expr.span = region.moved(expr.span);
    const std::string_view text = expr.kind == Expr::Kind::Slot || expr.function ? std::string_view() : expr.text;
    const OperatorDefinition* nested = expr.op.definition();
    meaning_ +=
        fmt::format("({} {}:{} {} {} {} {} {}", static_cast<int>(expr.kind), text.size(), text, expr.number.real,
                    expr.number.whole.value_or(0), expr.slot, expr.op.name(), nested ? nested->meaning : 0);
    if (expr.kind == Expr::Kind::Operator) {
      for (const Op op : operatorsWithin(expr.op)) addOnce(target_.ops, op);
    }
    if (expr.function) expr.function = copyOf(*expr.function);
    for (Expr& item : expr.items) adopt(item, region);
    meaning_ += ')';
  }

  const Function* copyOf(const Function& function) {
    const auto [entry, isNew] = copies_.try_emplace(&function, nullptr, copies_.size());
    meaning_ += fmt::format(" {}({})", entry->second.second, fmt::join(function.parameters, ","));
    if (isNew) {
      Function& copy = target_.functions.emplace_back(function);
      entry->second.first = &copy;
      const Region region = add(function.body.span);
      copy.span = region.to;
      adopt(copy.body, region);
    }
    return entry->second.first;
  }

  DeclaredOperator& target_;
  std::string meaning_;
  /// Each with its number.
  std::map<const Function*, std::pair<const Function*, size_t>> copies_;
};

/// The editor compiles a file at each key, and that must not add a definition each time.
const OperatorDefinition* intern(std::unique_ptr<DeclaredOperator> made, const std::string& meaning) {
  static std::mutex mutex;
  static auto& meanings = *new std::map<std::string, size_t>;
  static auto& all = *new std::map<std::tuple<size_t, std::string, std::string>, std::unique_ptr<DeclaredOperator>>;
  const std::scoped_lock lock(mutex);
  made->meaning = meanings.try_emplace(meaning, meanings.size() + 1).first->second;
  std::tuple key(made->meaning, made->file, made->source.text);
  return all.try_emplace(std::move(key), std::move(made)).first->second.get();
}

class Definer {
 public:
  Definer(FileSyntax& file, Definitions& definitions, Diagnostics& diagnostics)
      : file_(file), definitions_(definitions), diagnostics_(diagnostics) {}

  void run() {
    for (OperatorSyntax& syntax : file_.operators) {
      const size_t errorsBefore = diagnostics_.errorCount();
      checkName(syntax);
      compileOperator(syntax, definitions_, diagnostics_);
      if (diagnostics_.errorCount() == errorsBefore) own_.emplace(syntax.op, Own{&syntax});
    }
    for (Function& function : file_.functions) helpers_.emplace(&function, &function);
    for (const OperatorSyntax& syntax : file_.operators) {
      if (own_.contains(syntax.op)) define(own_.at(syntax.op), syntax.nameSpan, 0);
    }
    for (const Function& function : file_.functions) heightOf(function, 0);
  }

 private:
  /// Bodies are evaluated by recursion, one inside the other. A call of one counts for this many levels of an
  /// expression.
  static constexpr int levelsPerBody = 100;
  static constexpr int mostLevels = 1500;
  static constexpr int tooHigh = mostLevels + 1;

  enum class State : uint8_t { Waiting, Open, Done };
  struct Own {
    OperatorSyntax* syntax;
    State state = State::Waiting;
  };

  void checkName(const OperatorSyntax& syntax) {
    const Op op = syntax.op;
    if (rejectModuleName(op, syntax.nameSpan, diagnostics_)) return;
    if (newestForm(op)) {
      diagnostics_.error(syntax.nameSpan, "`{}` is an operator already; choose a domain of your own, as in `acme.{}`",
                         op.name(), op.type());
    } else if (op.domain().empty()) {
      diagnostics_.error(syntax.nameSpan, "an operator of your own needs a domain, as in `acme.{}`", op.type());
    } else if (own_.contains(op)) {
      diagnostics_.error(syntax.nameSpan, "`{}` is declared twice", op.name());
    }
  }

  void define(Own& own, Span use, int depth) {
    OperatorSyntax& syntax = *own.syntax;
    if (own.state == State::Open)
      diagnostics_.error(use, "`{}` is made of itself, so it would never end", syntax.op.name());
    if (own.state != State::Waiting) return;
    own.state = State::Open;
    const size_t errorsBefore = diagnostics_.errorCount();
    int height = 0;
    for (Statement& statement : syntax.body) height = std::max(height, bind(statement.value, depth + levelsPerBody));
    own.state = State::Done;
    if (height + levelsPerBody > mostLevels && diagnostics_.errorCount() == errorsBefore)
      diagnostics_.error(syntax.nameSpan, "operators and helpers are nested too deep in `{}`", syntax.op.name());

    auto made = std::make_unique<DeclaredOperator>();
    made->text = syntax.span.text();
    made->source.name = made->file = syntax.span.source->name;
    made->slots = syntax.slots;
    made->height = height + levelsPerBody;
    made->outputSlots = outputSlotsOf(syntax, diagnostics_);
    made->schema = schemaOf(syntax, made->outputSlots, diagnostics_);
    if (diagnostics_.errorCount() > errorsBefore) return;
    const std::string meaning = Copier(*made).run(syntax);
    definitions_.operators.push_back(syntax.op.definedAs(intern(std::move(made), meaning)));
  }

  /// Gives this file's operators in `expr` their definitions. Returns its height.
  int bind(Expr& expr, int depth) {
    if (depth > mostLevels) return tooHigh;
    if (expr.kind == Expr::Kind::Operator && own_.contains(expr.op)) {
      define(own_.at(expr.op), expr.span, depth);
      expr.op = definitions_.declared(expr.op);
    }
    int height = heightOfCallee(expr, depth);
    for (Expr& item : expr.items) height = std::max(height, bind(item, depth + 1));
    if (expr.kind == Expr::Kind::Call && own_.contains(expr.items[0].op)) checkArguments(expr);
    return height + 1;
  }

  /// The same for what an imported helper holds, which means what it does in its own file.
  int heightOfImported(const Expr& expr, int depth) {
    if (depth > mostLevels) return tooHigh;
    int height = heightOfCallee(expr, depth);
    for (const Expr& item : expr.items) height = std::max(height, heightOfImported(item, depth + 1));
    return height + 1;
  }

  int heightOfCallee(const Expr& expr, int depth) {
    if (expr.op.definition()) return DeclaredOperator::of(expr.op).height;
    return expr.function ? heightOf(*expr.function, depth) : 0;
  }

  int heightOf(const Function& function, int depth) {
    // A helper that calls itself has its error already.
    const auto [entry, isNew] = heights_.try_emplace(&function, 0);
    if (!isNew) return entry->second;
    const auto own = helpers_.find(&function);
    return entry->second =
               own == helpers_.end() ? heightOfImported(function.body, depth + 1) : bind(own->second->body, depth + 1);
  }

  void checkArguments(const Expr& call) {
    const std::vector<Op> ops{call.items[0].op};
    size_t positional = 0;
    for (const Expr& argument : std::span(call.items).subspan(1)) {
      if (argument.kind == Expr::Kind::Keyword) {
        if (argument.text != "_outputs") checkKeyword(ops, argument.text, argument.span, diagnostics_);
      } else if (argument.kind != Expr::Kind::Star && argument.kind != Expr::Kind::DoubleStar) {
        checkInputCount(ops, ++positional, argument.span, diagnostics_);
      }
    }
  }

  FileSyntax& file_;
  Definitions& definitions_;
  Diagnostics& diagnostics_;
  std::unordered_map<Op, Own> own_;
  /// This file's, which may be changed.
  std::map<const Function*, Function*> helpers_;
  std::map<const Function*, int> heights_;
};

}  // namespace

std::vector<Op> operatorsDeclaredFor(const Rules& rules) {
  std::vector<Op> operators;
  for (const Rule* rule : rules) {
    for (const Op op : rule->declared) addOnce(operators, op);
  }
  return operators;
}

void defineOperators(FileSyntax& file, Definitions& definitions, Diagnostics& diagnostics) {
  if (!file.operators.empty()) Definer(file, definitions, diagnostics).run();
}

}  // namespace graft
