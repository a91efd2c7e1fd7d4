// The steps that concern a target, as commands of the document.
#pragma once

#include "core/graph/op.h"
#include "ui/document/document.h"

namespace graft::ui {

void chooseTarget(Document& document, const Path& file);
void forgetTarget(Document& document);
void lowerOperator(Document& document, Op op);
void fitToTarget(Document& document);

}  // namespace graft::ui
