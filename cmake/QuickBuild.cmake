# Without a GPU, the first lesson waits for the simulator to be built. This keeps that wait short. So does linking
# the simulator's libraries as INTERFACE, since Make starts a library only when all that it links are done.

# build_as_one(<target> <-O level>) compiles a target's sources as one unit, which reads the standard headers once
# and is several times faster.
function(build_as_one target level)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE ${level})

  # Never built. It puts each source into compile_commands.json by itself, for clang-tidy and for editors.
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  add_library(${target}_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${target}_sources PRIVATE "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  target_compile_definitions(${target}_sources PRIVATE "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
endfunction()
