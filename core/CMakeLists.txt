set(folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/rules/* ${folder}/samples/* ${folder}/report/*)
list(TRANSFORM embedded PREPEND ${folder}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT resources.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DFILES=${embedded}" -DOUTPUT=resources.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${embedded_paths} VERBATIM)
set_source_files_properties(resources.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graft_core STATIC ${sources} resources.cpp)
target_include_directories(graft_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(graft_core PUBLIC GRAFT_VERSION="${PROJECT_VERSION}")

# ONNX Runtime is loaded when it is first needed, so only its headers are needed here.
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime/core/session onnxruntime REQUIRED)
target_include_directories(graft_core SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
target_link_libraries(graft_core
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf absl::flat_hash_map absl::flat_hash_set ${CMAKE_DL_LIBS}
          PkgConfig::graphviz
          nlohmann_json::nlohmann_json)
target_precompile_headers(graft_core PRIVATE
  <algorithm> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <stop_token> <string>
  <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
