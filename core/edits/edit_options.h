// Edits as the command line gives them.
#pragma once

#include <array>
#include <functional>

#include "core/edits/model_edit.h"

namespace graft {

class Model;

/// As they were typed.
struct EditOptions {
  std::vector<std::string> fix, free, bind, from, to, expose, rename;
  bool freeze = false;

  bool empty() const;
};

/// An option that takes a text, and may be repeated.
struct EditFlag {
  const char* name;
  std::vector<std::string> EditOptions::* texts;
  const char *form, *help;
};
inline constexpr std::array editFlags{
    EditFlag{"fix", &EditOptions::fix, "SIZE=N", "Fix a named size, or an input's shape: batch=1, x=1,3,224,224."},
    EditFlag{"free", &EditOptions::free, "INPUT:AXIS=NAME", "Make an axis of an input dynamic: x:0=batch."},
    EditFlag{"bind", &EditOptions::bind, "INPUT=VALUE", "Make a constant of an input: sr=16000, mask=FILE.npy."},
    EditFlag{"from", &EditOptions::from, "VALUE", "Cut the model so that this value is an input."},
    EditFlag{"to", &EditOptions::to, "VALUE", "Cut the model so that these values are its only outputs."},
    EditFlag{"expose", &EditOptions::expose, "VALUE", "Add this value to the outputs."},
    EditFlag{"rename", &EditOptions::rename, "OLD=NEW", "Rename an input or output."}};
inline constexpr const char* freezeHelp = "Make constants of the weights that are also inputs.";

/// Passes the edits to `make` in their order. It has to make each on `model`, since the next is read against that.
void forEachEdit(const Model& model, const EditOptions& options, const std::function<void(const ModelEdit&)>& make);

// These read the texts of one option. Names may hold `=`, `:` and commas, so they need the model.
FixSizes parseFix(const Model& model, const std::vector<std::string>& texts);
FreeAxes parseFree(const Model& model, const std::vector<std::string>& texts);
/// It reads the files.
BindInputs parseBind(const Model& model, const std::vector<std::string>& texts);
RenamePorts parseRename(const Model& model, const std::vector<std::string>& texts);

}  // namespace graft
