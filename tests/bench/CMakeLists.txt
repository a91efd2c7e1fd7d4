find_package(benchmark CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(benchmarks EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(benchmarks PRIVATE GRAFT_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(benchmarks PRIVATE graft_ui graft_allocator benchmark::benchmark)
target_include_directories(benchmarks SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
add_dependencies(benchmarks programs)
