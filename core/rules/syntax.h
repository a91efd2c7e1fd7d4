// The syntax tree of a rule file. The parser fills in what is written; compiling a rule resolves names in a copy.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/graph/data_type.h"
#include "core/graph/op.h"
#include "core/rules/diagnostic.h"

namespace graft {

struct Function;
struct Helper;

struct Number {
  double real = 0;
  /// Set for a whole number.
  std::optional<int64_t> whole;
};

struct Expr {
  enum class Kind : uint8_t {
    None,
    Bool,           // number
    Integer,        // number
    Real,           // number
    String,         // text
    Name,           // text; compiling turns it into one of the next five, or a List of Operators
    Slot,           // slot
    Type,           // type
    Operator,       // op
    Function,       // function
    Helper,         // helper
    List,           // items
    Negate,         // items[0]
    Not,            // items[0]
    Arithmetic,     // items[0] text items[1]
    Compare,        // items[0] text items[1]
    And,            // items
    Or,             // items
    Conditional,    // items[0] if items[1] else items[2]
    Index,          // items[0][items[1]]
    Slice,          // items[0][items[1]:items[2]:items[3]]
    Call,           // items[0](items[1]...)
    Keyword,        // text = items[0]
    Star,           // *items[0]
    DoubleStar,     // **items[0]
    Keep,           // keep items[0]
    Comprehension,  // [items[0] items[1]...], where each clause is a For, or a condition
    For,            // for items[0] in items[1]
    Ignore,         // `_` as a target
  };
  Kind kind = Kind::None;
  Span span;
  std::vector<Expr> items;
  std::string text;
  Number number;
  int slot = -1;
  DataType type = DataType::Unknown;
  Op op;
  const Function* function = nullptr;
  const Helper* helper = nullptr;
};

struct Pattern {
  enum class Kind : uint8_t {
    Any,
    Absent,
    Name,  // text, slot
    Const,
    Typed,      // type, which is Unknown for `any`; items[0], if there is one, is a List for the shape
    Number,     // number, approximate
    String,     // text
    List,       // items
    Both,       // items[0]: items[1]
    Either,     // items
    Optional,   // items[0]?
    Star,       // *items[0]; listSlots
    Keyword,    // text = items[0]
    Call,       // ops(items...)
    Operators,  // ops, with no call: only in an operator set
    Use,        // text(items...): a sub-pattern or a named operator set, gone after compiling
  };
  Kind kind = Kind::Any;
  Span span;
  std::vector<Pattern> items;
  std::string text;
  /// For a Call: the name that takes the operator.
  int slot = -1;
  Number number;
  bool approximate = false;
  DataType type = DataType::Unknown;

  std::vector<Op> ops;
  /// The operator's name, or the set before the arguments. For a compiled Name that is read: where the rule itself has
  /// it, which for a sub-pattern's parameter is the argument.
  Span head;
  /// Before compiling, a set in brackets stands here.
  std::vector<Pattern> callee;
  bool shared = false;
  bool optionalNode = false;
  /// `...` or `**rest`.
  bool allowsRest = false;
  Span rest;
  int restSlot = -1;

  /// For a Star: the names that take a list, with an entry for each element.
  std::vector<int> listSlots;
};

/// `targets = pattern`, or `for targets[0] in pattern { body }`.
struct MatchStatement {
  Span span;
  std::vector<Pattern> targets;
  Pattern pattern;
  bool isLoop = false;
  std::vector<MatchStatement> body;
};

/// `require value else reason`, or `target = value` with or without `let`.
struct Statement {
  Span span;
  bool isRequire = false;
  /// `within`: like a `let` without a name, whose value bounds the error of a lossy rule.
  bool isTolerance = false;
  Expr target;
  Expr value;
  std::string reason;

  /// `name(y) = value` or `metadata(y, key) = value`. The target is then a Call, of which only the arguments count.
  bool isLabel() const { return target.kind == Expr::Kind::Call; }
};

struct ExampleInput {
  std::string name;
  Span span;
  bool constant = false;
  DataType type = DataType::Unknown;
  /// Numbers and names. Nothing for an unknown rank.
  std::optional<std::vector<Pattern>> shape;
};

struct Example {
  bool shouldMatch = true;
  std::string title;
  Span span;
  std::vector<ExampleInput> inputs;
  std::vector<Statement> body;
  /// After compiling: the name of each slot. The inputs come first.
  std::vector<std::string> slots;
};

struct RuleSyntax {
  std::string name, doc;
  Span span, nameSpan, rewriteSpan;
  bool lossy = false, quiet = false, isPass = false, hasRewrite = false;
  std::vector<MatchStatement> match;
  std::vector<Statement> conditions, rewrite;
  std::vector<Example> examples;
};

/// `def name(parameters) = body`.
struct Function {
  std::string name;
  Span span;
  std::vector<std::string> parameters;
  Expr body;
  size_t slotCount = 0;
};

/// `pattern name(parameters) = body`, or `ops name = body`.
struct NamedPattern {
  std::string name;
  Span span;
  bool isOperatorSet = false;
  std::vector<std::string> parameters;
  Pattern body;
};

struct OperatorParameter {
  std::string name;
  Span span;
  bool optional = false, variadic = false;
  /// With one, it is an attribute.
  std::optional<Expr> fallback;
};

/// `operator domain.Name(parameters) "doc" { body }`.
struct OperatorSyntax {
  Op op;
  std::string doc;
  Span span, nameSpan;
  /// The inputs come first.
  std::vector<OperatorParameter> parameters;
  std::vector<Statement> body;
  /// After compiling: the name of each slot. The parameters come first.
  std::vector<std::string> slots;
};

struct Mention {
  std::string name;
  Span span;
};

struct SetSyntax {
  std::string name, doc;
  Span span;
  std::vector<Mention> members;
};

struct FileSyntax {
  std::vector<Mention> imports;
  std::vector<RuleSyntax> rules;
  std::vector<Function> functions;
  std::vector<NamedPattern> patterns;
  std::vector<SetSyntax> sets;
  std::vector<OperatorSyntax> operators;
};

}  // namespace graft
