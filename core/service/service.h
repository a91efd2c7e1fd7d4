// The facade as requests in JSON, for the Python package. Both are of one release, so the requests may change freely.
#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>

namespace graft {

class Project;

class Service {
 public:
  Service();
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  /// One line: `{"result": ...}`, or `{"error": MESSAGE, "kind": KIND}` whatever the request was.
  std::string answer(const std::string& request, const std::stop_token& stop);

 private:
  std::map<int64_t, std::unique_ptr<Project>> projects_;
  int64_t opened_ = 0;
};

}  // namespace graft
