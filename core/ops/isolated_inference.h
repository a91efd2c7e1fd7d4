// ONNX's shape inference divides by, and indexes with, what a model tells it. For most operators it therefore runs in
// another process, where a crash is an error of one node.
//
// A question is a GraphProto with one node, whose doc_string is the schema's version. Its inputs give the types, its
// initializers the constants, and its value_info the symbolic elements. The answer's outputs give the types, or else
// its doc_string says what is wrong.
#pragma once

#include <string>

#include "core/graph/op.h"

namespace graft {

/// True for the common operators, whose operands Graft checks first. The tests hold them to it with hostile calls.
bool isInferredInProcess(Op op);

/// Any thread may ask. Throws if the inference crashes.
std::string inferInIsolation(const std::string& question);
/// Sets whom inferInIsolation() asks from now on, in all threads. At first that is answerInference().
void inferInIsolationWith(std::string (*ask)(const std::string& question));

/// Runs the inference in this process.
std::string answerInference(const std::string& question);

}  // namespace graft
