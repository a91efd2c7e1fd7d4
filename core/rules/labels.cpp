#include "core/rules/labels.h"

#include "core/base/algorithm.h"
#include "core/io/codec.h"
#include "core/rules/helpers.h"

namespace graft {
namespace {

void visit(const Expr& expr, std::vector<const Function*>& seen, LabelsRead& read) {
  const Helper* callee = expr.kind == Expr::Kind::Call ? expr.items[0].helper : nullptr;
  read.names |= callee && callee->name == "name";
  if (callee && callee->name == "metadata" && expr.items.size() > 2 && expr.items[2].kind == Expr::Kind::String)
    addOnce(read.keys, expr.items[2].text);
  if (expr.kind == Expr::Kind::String && !contains(read.keys, expr.text)) addOnce(read.texts, expr.text);
  if (expr.function && !contains(seen, expr.function)) {
    seen.push_back(expr.function);
    visit(expr.function->body, seen, read);
  }
  for (const Expr& item : expr.items) visit(item, seen, read);
}

}  // namespace

LabelsRead::LabelsRead(const Rule& rule) {
  std::vector<const Function*> seen;
  for (const Statement& statement : rule.conditions) visit(statement.value, seen, *this);
  std::erase(keys, madeByKey);
}

}  // namespace graft
