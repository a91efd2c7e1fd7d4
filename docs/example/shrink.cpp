// shrink IN OUT: applies the default rules at opset 14 or later, says what nearly matched, and saves if the result is
// the same.
#include <graft/graft.h>

#include <algorithm>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: shrink IN.onnx OUT.onnx\n";
    return 2;
  }
  graft::api::Model model(argv[1]);
  const graft::api::Rules rules;
  const size_t before = model.nodeCount();
  model.convertOpset(std::max(model.opset(), 14));
  for (const auto& [rule, count] : model.apply(rules).rewrites) std::cout << count << " x " << rule << '\n';
  for (const graft::api::Findings& findings : model.match(rules)) {
    for (const graft::api::Site& site : findings.nearMisses)
      std::cout << "not " << findings.rule << ": " << site.differences[0].message << '\n';
  }

  const graft::api::Verdict verdict = model.verify();
  std::cout << before << " nodes, now " << model.nodeCount() << ": " << verdict.summary << '\n';
  if (verdict.result != graft::api::Verdict::Result::Same) return 1;
  model.save(argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
