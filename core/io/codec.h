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

}  // namespace graft
