// The child's side, in a file of its own so that only graft-worker has to link Graphviz.
#include "core/ops/isolated_inference.h"
#include "core/worker/packet.h"
#include "core/worker/worker.h"

namespace graft {

std::string answerRequest(std::string request) {
  Packet in(std::move(request));
  Job job = Job::Run;
  in(job);
  if (job == Job::Layout) {
    DotProblem problem;
    in(problem.vertices, problem.edges);
    DotSolution solution = solveWithDot(problem);
    return Packet()(solution.centres, solution.routes).take();
  }
  if (job == Job::Infer) {
    std::string question;
    in(question);
    return answerInference(question);
  }
  if (job == Job::RunEncoded) {
    std::string model;
    NamedTensors feed;
    in(model, feed);
    in.take();
    RunResult result = LocalRuntime::runEncoded(model, feed);
    return Packet()(result).take();
  }
  std::string path;
  std::vector<NamedTensors> feeds;
  in(path, feeds);
  std::vector<RunResult> results = LocalRuntime().run(path, feeds, {});
  return Packet()(results).take();
}

}  // namespace graft
