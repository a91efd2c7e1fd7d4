# Writes OUTPUT, a source file that holds FILES (relative to FOLDER) as string literals. Run with `cmake -P`.
set(entries "")
foreach(name IN LISTS FILES)
  file(READ ${FOLDER}/${name} hex HEX)
  string(LENGTH "${hex}" digits)
  math(EXPR size "${digits} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/base/resources.h\"

std::span<const graft::Resource> graft::resources() {
  static constexpr Resource all[] = {
${entries}  };
  return all;
}
")
