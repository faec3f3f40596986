add_library(timeline_analysis STATIC analysis/barriers.cpp analysis/chart.cpp analysis/doubts.cpp
                                     analysis/findings.cpp analysis/fixes.cpp analysis/frames.cpp analysis/plan.cpp
                                     analysis/replay.cpp analysis/savings.cpp analysis/text.cpp analysis/usage.cpp)
build_as_one(timeline_analysis -O2)
target_include_directories(timeline_analysis PUBLIC .)
target_link_libraries(timeline_analysis PUBLIC trace_reader)

add_library(timeline_render STATIC render/canvas.cpp render/chrome.cpp render/layout.cpp render/svg.cpp
                                   render/terminal.cpp)
build_as_one(timeline_render -O1)
target_link_libraries(timeline_render PUBLIC timeline_analysis support)

# The recorder lies at the same place relative to timeline in the build folder and in an installed prefix.
set(recorder_folder lib/timeline)
add_executable(timeline launch.cpp main.cpp options.cpp)
build_as_one(timeline -O1)
target_link_libraries(timeline PRIVATE timeline_render ${CMAKE_DL_LIBS})
target_compile_definitions(timeline PRIVATE RECORDER="${recorder_folder}/libtimeline_recorder.so")
set_target_properties(timeline PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
install(TARGETS timeline DESTINATION bin)

find_package(CUDAToolkit 12 QUIET)
if(TARGET CUDA::cupti)
  add_library(timeline_recorder MODULE recorder/activity.cpp recorder/calls.cpp recorder/host_functions.cpp
                                       recorder/injection.cpp recorder/ranges.cpp recorder/recording.cpp)
  target_link_libraries(timeline_recorder PRIVATE trace_writer CUDA::cupti Threads::Threads)
  target_link_options(timeline_recorder PRIVATE LINKER:-z,nodelete) # its thread runs until the process ends
  set_target_properties(timeline_recorder PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/${recorder_folder}>"
    CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  if(LESSONS_USE STREQUAL "cuda") # otherwise the lessons need not wait for it
    add_dependencies(timeline timeline_recorder)
  endif()
  install(TARGETS timeline_recorder DESTINATION ${recorder_folder})
else()
  message(STATUS "timeline: the CUDA Toolkit's CUPTI was not found, so only simulated programs can be traced")
endif()

add_subdirectory(figures)
add_subdirectory(tests)

# docs/timeline.md gives the flags that this needs.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_trace tests/fuzz_trace.cpp)
  target_link_libraries(fuzz_trace PRIVATE timeline_render)
  target_link_options(fuzz_trace PRIVATE -fsanitize=fuzzer)
endif()
