#pragma once

#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace graft::cli {

struct Completions {
  std::vector<std::string> words;
  bool takesFile = false;
};

/// What may stand for the last of `typed`, which are the arguments so far. The shells' scripts ask for it with
/// `graft --complete`, so they never fall behind the options or the built-in rules.
Completions complete(const CLI::App& program, std::span<const std::string> typed);

}  // namespace graft::cli
