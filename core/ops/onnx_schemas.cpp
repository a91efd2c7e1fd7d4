#include "core/ops/onnx_schemas.h"

#include <absl/container/flat_hash_map.h>
#include <onnx/defs/operator_sets.h>
#include <onnx/defs/operator_sets_ml.h>
#include <onnx/defs/operator_sets_preview.h>

#include <mutex>

#include "core/base/algorithm.h"

namespace graft {
namespace {

struct SchemaVersion {
  int since;
  onnx::OpSchema (*build)();
  std::unique_ptr<onnx::OpSchema> built;
};

/// The newest first.
using VersionsByType = absl::flat_hash_map<std::string_view, std::vector<SchemaVersion>>;

VersionsByType listVersions() {
  struct Listed {
    const char* type;
    int since;
    onnx::OpSchema (*build)();
  };
  static constexpr auto all = std::to_array<Listed>({
#include <onnx_schemas.inc>
  });
  VersionsByType versions;
  for (const Listed& item : all) {
    std::vector<SchemaVersion>& own = versions[item.type];
    own.insert(std::ranges::upper_bound(own, item.since, std::greater(), &SchemaVersion::since),
               {item.since, item.build});
  }
  return versions;
}

VersionsByType& versionsByType() {
  static auto& versions = *new VersionsByType(listVersions());
  return versions;
}

}  // namespace

const onnx::OpSchema* onnxSchema(std::string_view type, int opset, std::string_view domain) {
  const auto found = versionsByType().find(type);
  if (found == versionsByType().end()) return nullptr;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (SchemaVersion& version : found->second) {
    if (version.since > opset) continue;
    if (!version.built) {
      auto schema = std::make_unique<onnx::OpSchema>(version.build());
      schema->Finalize();
      version.built = std::move(schema);
    }
    if (version.built->domain() == domain) return version.built.get();
  }
  return nullptr;
}

std::vector<std::string_view> onnxOperatorTypes() {
  return mapped(versionsByType(), [](const auto& entry) { return entry.first; });
}

}  // namespace graft
