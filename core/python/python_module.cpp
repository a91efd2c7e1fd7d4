// The helper's modules are compiled into Graft and sent to it, so the user installs nothing but onnxscript. It holds a
// mirror of each model that it is asked about, which the model's journal keeps up to date.
#include "core/python/python_module.h"

#include <condition_variable>
#include <mutex>
#include <ranges>
#include <thread>

#include "core/base/algorithm.h"
#include "core/base/ambient_stop.h"
#include "core/base/cancel.h"
#include "core/base/error.h"
#include "core/base/file_watch.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/python/encoding.h"
#include "core/python/origin.h"
#include "core/worker/child.h"

namespace graft::python {
namespace {

/// Importing may take in PyTorch, and a mirror a huge model.
constexpr std::chrono::seconds patience(300);

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value && *value != '\0' ? value : otherwise;
}

std::chrono::seconds limitForOneSite() {
  constexpr int64_t usual = 30;
  return std::chrono::seconds(
      std::clamp<int64_t>(parseInteger(variable("GRAFT_PYTHON_SECONDS", "")).value_or(usual), 1, 86'400));
}

std::string textOf(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json helperSources() {
  constexpr std::string_view folder = "python/";
  Json sources;
  for (const Resource& file : resources()) {
    if (!file.name.starts_with("python/graft_helper/")) continue;
    const Path path = file.name.substr(folder.size());
    const std::string package = path.parent_path().string();
    sources[path.stem() == "__init__" ? package : package + "." + path.stem().string()] = file.content;
  }
  return sources;
}

/// -P keeps the working folder off the path: a file there is code that nobody has named.
Child interpreter() {
  const auto files = resources();
  return {variable("GRAFT_PYTHON", "python3"),
          {"-P", "-B", "-c", std::string(findNamed(files, "python/boot.py")->content)},
          Child::Errors::Shown};
}

RuleInfo decodeRule(const Json& json) {
  const auto placeAt = [&](const char* key) {
    return json.contains(key) ? std::optional(decodePlace(json.at(key))) : std::nullopt;
  };
  return {json.at("name"),
          json.at("doc"),
          json.at("lines"),
          mapped(json.at("marks"),
                 [](const Json& mark) { return RuleInfo::Mark{mark.at(0), mark.at(1), decodePlace(mark.at(2))}; }),
          decodePlace(json.at("place")),
          decodePlace(json.at("heading")),
          placeAt("check"),
          placeAt("rewrite"),
          json.at("rewrites"),
          json.at("makes_function")};
}

/// Follows the stop of this thread's job, but late. A stop ends the process, and most answers come sooner than a new
/// one.
class LateStop {
 public:
  std::stop_token token() const { return late_.get_token(); }

 private:
  void countDown() {
    timer_ = std::jthread([this](const std::stop_token& answered) {
      constexpr std::chrono::seconds grace(1);
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, answered, grace, [] { return false; });
      late_.request_stop();
    });
  }

  std::stop_source late_;
  std::jthread timer_;
  std::stop_callback<std::function<void()>> callback_{AmbientStop::token(), [this] { countDown(); }};
};

/// Another thread may be waiting for a rule that hangs.
std::unique_lock<std::timed_mutex> turnAt(std::timed_mutex& mutex) {
  constexpr std::chrono::milliseconds pause(100);
  // ThreadSanitizer does not know the wait that goes by the steady clock.
  while (!mutex.try_lock_until(std::chrono::system_clock::now() + pause)) throwIfStopped(AmbientStop::token());
  return {mutex, std::adopt_lock};
}

struct Loaded {
  std::shared_ptr<Module> module;
  FileWatch files;
};

std::mutex loading;

/// Oldest first. Earlier states stay, since steps that were made with them may have to be made again.
std::vector<Loaded>& loaded() {
  static auto& all = *new std::vector<Loaded>;
  return all;
}

}  // namespace

class Module::Helper {
 public:
  explicit Helper(const std::string& origin) : loading_({{"do", "load"}, {"origin", origin}, {"text", nullptr}}) {
    constexpr uint64_t largestFile = 16U << 20U;
    if (!isFile(origin)) return;
    if (InputFile(origin).size() > largestFile)
      fail("{} is larger than {}, the limit for a rule file", origin, byteSize(largestFile));
    loading_["text"] = decodeText(readFile(origin));
  }

  Json start() {
    throwIfStopped(AmbientStop::token());
    mirrors_.clear();
    try {
      child_.ask(textOf(helperSources()), "Python", patience, LateStop().token());
    } catch (const Error& error) {
      fail("{}; rules in Python need Python 3.11 or later, as `python3` or in GRAFT_PYTHON", error.what());
    }
    try {
      Json contents = ask(loading_, patience);
      if (hash_.empty()) hash_ = contents.at("hash");
      if (contents.at("hash") != hash_) fail("a module that it imports has changed since");
      return contents;
    } catch (const Error& error) {
      child_.kill();
      fail("cannot load {}: {}", loading_.at("origin").get<std::string>(), error.what());
    }
  }

  void rest() {
    const auto turn = turnAt(mutex_);
    child_.kill();
    mirrors_.clear();
  }

  std::shared_ptr<const Verdict> verdictOn(size_t rule, const Model& model, Json request) {
    const auto turn = turnAt(mutex_);
    for (int tries = 0; !failures_.contains(rule); ++tries) {
      Mirror& mirror = mirrorOf(model);
      request.update({{"rule", rule}, {"model", mirror.number}});
      const std::string key = textOf(request);
      if (const auto known = mirror.verdicts.find(key); known != mirror.verdicts.end()) return known->second;
      try {
        const Json reply = ask(request, limitForOneSite());
        if (!reply.contains("outdated"))
          return mirror.verdicts[key] = std::make_shared<const Verdict>(decodeVerdict(reply, model));
        if (tries > 0) fail("Python cannot read the model's weights");
        // A file has been replaced or moved. A new mirror is told where Graft still holds the old one.
        mirror.journal.reset();
      } catch (const Error& error) {
        failures_[rule] = error.what();
      } catch (const Json::exception& error) {
        failures_[rule] = error.what();
      }
    }
    return std::make_shared<const Verdict>(Verdict{.failure = failures_.at(rule)});
  }

  std::string draft(size_t rule, const std::string& name) {
    const auto turn = turnAt(mutex_);
    if (!child_.isRunning()) start();
    return ask({{"do", "draft"}, {"rule", rule}, {"name", name}}, limitForOneSite()).at("text");
  }

 private:
  struct Mirror {
    std::weak_ptr<const ChangeJournal> journal;
    uint64_t number = 0;
    /// How many of the journal's nodes, values and graphs it has had.
    std::array<size_t, 3> sent{};
    /// By request, until the model changes. One site is asked for several times.
    std::map<std::string, std::shared_ptr<const Verdict>> verdicts;
  };

  Json ask(const Json& request, std::chrono::seconds limit) {
    Json reply = Json::parse(child_.ask(textOf(request), "Python", limit, LateStop().token()), nullptr, false);
    if (!reply.is_object()) fail("Python's answer is garbled");
    if (reply.contains("error")) throw Error(reply.at("error").get<std::string>());
    return reply;
  }

  Mirror& mirrorOf(const Model& model) {
    if (!child_.isRunning()) start();
    const std::shared_ptr<const ChangeJournal> journal = model.journal();
    const std::array sizes{journal->nodes.size(), journal->values.size(), journal->graphs.size()};
    const auto known = std::ranges::find(mirrors_, journal, [](const Mirror& mirror) { return mirror.journal.lock(); });
    if (known != mirrors_.end() && known->sent == sizes) return *known;

    Mirror mirror{journal, known == mirrors_.end() ? ++mirrorCount_ : known->number, sizes};
    const auto since = [](const auto& items, size_t first) { return std::vector(items.begin() + first, items.end()); };
    ChangeJournal changes = known == mirrors_.end() ? everythingIn(model)
                                                    : ChangeJournal{since(journal->nodes, known->sent[0]),
                                                                    since(journal->values, known->sent[1]),
                                                                    since(journal->graphs, known->sent[2])};
    Json closed = Json::array();
    std::erase_if(mirrors_, [&](const Mirror& other) {
      if (other.journal.expired()) closed.push_back(other.number);
      return other.journal.expired() || other.number == mirror.number;
    });
    if (const auto failure = failureOf([&] {
          ask({{"do", "mirror"},
               {"model", mirror.number},
               {"changes", encodeChanges(model, std::move(changes))},
               {"closed", closed}},
              patience);
        }))
      fail("onnxscript cannot hold this model: {}", *failure);
    return mirrors_.emplace_back(std::move(mirror));
  }

  std::timed_mutex mutex_;
  Child child_ = interpreter();
  Json loading_;
  std::string hash_;
  std::vector<Mirror> mirrors_;
  uint64_t mirrorCount_ = 0;
  /// By rule.
  std::map<size_t, std::string> failures_;
};

Module::Module(std::string origin) : origin_(std::move(origin)), helper_(std::make_unique<Helper>(origin_)) {
  const Json json = helper_->start();
  contents_ = {mapped(json.at("files"), [](const Json& file) { return File{file.at("name"), file.at("text")}; }),
               mapped(json.at("imported"), [](const Json& path) { return Path(path.get<std::string>()); }),
               mapped(json.at("rules"), decodeRule), json.at("selections"), json.at("hash")};
}

Module::~Module() = default;

std::shared_ptr<Module> Module::load(const std::string& origin) {
  if (!isTrusted(origin)) fail("{} is Python, which runs only where you name it yourself, as with `-r`", origin);
  const std::scoped_lock lock(loading);
  const auto isIt = [&](const Loaded& item) {
    const std::string& other = item.module->origin();
    return isFile(origin) ? isFile(other) && resolved(other) == resolved(origin) : other == origin;
  };
  const auto newestFirst = std::views::reverse(loaded());
  if (const auto newest = std::ranges::find_if(newestFirst, isIt); newest != newestFirst.end()) {
    // One that is gone, as during a change of branch, keeps its last state.
    if (newest->files.firstChanged().empty()) return newest->module;
    newest->module->helper_->rest();
  }
  Loaded fresh;
  if (isFile(origin)) fresh.files.add(Path(origin));
  fresh.module = std::make_shared<Module>(origin);
  for (const File& file : fresh.module->contents().files | std::views::drop(isFile(origin) ? 1 : 0))
    fresh.files.add(Path(file.name));
  for (const Path& file : fresh.module->contents().imported) fresh.files.add(file);
  return loaded().emplace_back(std::move(fresh)).module;
}

std::shared_ptr<Module> Module::recorded(const std::string& origin, const std::string& hash) {
  {
    const std::scoped_lock lock(loading);
    for (const Loaded& item : std::views::reverse(loaded())) {
      if (item.module->contents().hash == hash) return item.module;
    }
  }
  const std::string named = trustedNamesake(origin);
  if (named.empty())
    fail("the steps use rules of {0}, which is Python and runs only if you name it again: `-r {0}{1}`", origin,
         isFile(origin) ? "" : ":NAME");
  return load(named);
}

std::shared_ptr<const Verdict> Module::judge(size_t rule, const Model& model, NodeId node, int line) {
  return helper_->verdictOn(rule, model, {{"do", "judge"}, {"node", node.index}, {"root", line}});
}

Verdict Module::leniencies(size_t rule, const Model& model, const std::vector<LaidNode>& nodes,
                           const std::vector<Binding>& bindings) {
  Json request{{"do", "leniencies"}, {"root", nodes.at(0).line}, {"bindings", Json::object()}};
  for (const LaidNode& laid : nodes) request["nodes"].push_back(Json::array({laid.node.index, laid.line}));
  for (const Binding& binding : bindings) request["bindings"][binding.name] = binding.value.index;
  return *helper_->verdictOn(rule, model, std::move(request));
}

std::string Module::draft(size_t rule, const std::string& name) { return helper_->draft(rule, name); }

}  // namespace graft::python
