if(GRAFT_MIMALLOC)
  add_library(graft_allocator OBJECT allocator.cpp)
  target_link_libraries(graft_allocator PUBLIC mimalloc)
else()
  add_library(graft_allocator INTERFACE)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(graft ${cli_sources})
compile_in_batches(graft)
compile_cold(graft)
use_layers(graft app/cli core/service)
target_link_libraries(graft PRIVATE graft_allocator CLI11::CLI11)

add_executable(graft-worker worker/main.cpp)
use_layers(graft-worker app/worker core/worker)

add_executable(graft-gui gui/main.cpp)
compile_cold(graft-gui)
target_precompile_headers(graft-gui REUSE_FROM graft_ui_style)
target_link_libraries(graft-gui PRIVATE graft_ui graft_allocator)

add_dependencies(graft_library graft-worker)
add_dependencies(graft graft-worker)
add_dependencies(graft-gui graft-worker)
add_custom_target(programs DEPENDS graft graft-gui graft-worker)

include(install.cmake)
