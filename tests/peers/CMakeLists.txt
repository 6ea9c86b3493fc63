# The programs of `./dev bench`.
add_executable(peers main.c contenders.c harnesses.c plot.c windows.c workloads.c)
target_link_libraries(peers PRIVATE benchgate_core)
target_compile_definitions(peers PRIVATE PEERS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(cost cost.c)
target_link_libraries(cost PRIVATE benchgate_core)

# The bench builds these itself, once for each side. Here they only meet the warnings and the linter.
add_library(peers_subjects OBJECT deflate.c sort.c subject.c)
