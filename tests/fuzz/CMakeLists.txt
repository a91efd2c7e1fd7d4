add_library(graft_fuzz_targets STATIC service_target.cpp targets.cpp)
target_link_libraries(graft_fuzz_targets PUBLIC graft_core PRIVATE graft_core_service nlohmann_json::nlohmann_json)

add_executable(fuzz_seeds EXCLUDE_FROM_ALL seeds.cpp)
target_compile_definitions(fuzz_seeds PRIVATE GRAFT_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_seeds PRIVATE graft_core)

# It links only with GRAFT_FUZZERS. It is there in any build, so that the linter knows its flags.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE graft_fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
