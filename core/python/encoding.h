// The JSON that travels to and from the helper, whose tensors.py and mirror.py are the other end.
#pragma once

#include <nlohmann/json.hpp>

#include "core/python/verdict.h"

namespace graft::python {

using Json = nlohmann::json;

/// These entities as they are now. No weight is copied: one in a file is named by its place there.
Json encodeChanges(const Model& model, ChangeJournal changes);
/// What brings an empty mirror up to the model.
ChangeJournal everythingIn(const Model& model);

// A rule can say anything to Graft, so these throw an Error or a Json::exception on what does not fit the model.
Place decodePlace(const Json& json);
Verdict decodeVerdict(const Json& json, const Model& model);

}  // namespace graft::python
