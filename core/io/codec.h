// Small messages that both reading and writing a model need.
#pragma once

#include "core/graph/type.h"
#include "core/io/wire.h"

namespace graft {

/// Reads a TypeProto.
Type decodeType(wire::Reader& reader, wire::Range range);

/// The fields of a ValueInfoProto, other than its name, that declare `type`. Symbolic sizes are left open.
std::string encodeDeclaration(const Type& type);

/// `declaration`, in the same encoding, with another type of tensor. Sizes keep their names, and all else stays.
std::string redeclared(const std::string& declaration, const Type& type);

/// Reads a StringStringEntryProto.
std::pair<std::string, std::string> decodeEntry(wire::Reader& reader, wire::Range range);
wire::Writer encodeEntry(std::string_view key, std::string_view value);

/// The keys and values of the metadata in a node's `extra`.
std::vector<std::pair<std::string, std::string>> decodeNodeMetadata(const std::string& extra);
/// `extra` with this entry, in place of any of that key.
std::string withNodeMetadata(const std::string& extra, std::string_view key, std::string_view value);
/// The key in a node's metadata under which the rule that made it is recorded.
constexpr std::string_view madeByKey = "graft.rule";

/// The `extra` of a function that takes these attributes, and has no defaults for them.
std::string encodeFunctionSignature(const std::vector<std::string>& attributes, std::string_view doc);

}  // namespace graft
