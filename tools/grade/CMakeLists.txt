# A student's file is compiled when it is marked, and linked to libraries that were built here. They lie in
# lib/grade, in the build folder as in an installed prefix. No exercise is part of the build, so an unfinished one
# cannot break it.
set(parts "${PROJECT_BINARY_DIR}/lib/grade")

function(add_part name)
  add_library(${name} STATIC ${ARGN})
  set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "$<1:${parts}>" POSITION_INDEPENDENT_CODE ON)
  add_dependencies(grade ${name})
  install(TARGETS ${name} ARCHIVE DESTINATION lib/grade)
endfunction()

# The grader.
set(nvcc)
if(LESSONS_USE STREQUAL "cuda")
  set(nvcc "${CMAKE_CUDA_COMPILER}")
endif()
set(sanitized false)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  set(sanitized true)
endif()
# The default linker takes three times as long as gold, which is a tenth of the time that marking takes.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=gold LESSONS_HAVE_GOLD)
set(linker_flag -fuse-ld=bfd)
if(LESSONS_HAVE_GOLD)
  set(linker_flag -fuse-ld=gold)
endif()
configure_file(config.h.in config.h @ONLY)

# Objects and not an archive, since nothing refers to an exercise's file. One unit compiles several times faster.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
file(GLOB exercises CONFIGURE_DEPENDS exercises/*.cpp)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP grader)
set_source_files_properties(${exercises} PROPERTIES UNITY_GROUP exercises)
add_library(grading OBJECT ${sources} ${exercises})
set_target_properties(grading PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
add_library(grading_sources OBJECT EXCLUDE_FROM_ALL ${sources} ${exercises}) # only for clang-tidy and editors
foreach(library grading grading_sources)
  target_include_directories(${library} PUBLIC . PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${library} PUBLIC timeline_render gpusim_rewriter Threads::Threads)
endforeach()

add_executable(grade main.cpp)
target_link_libraries(grade PRIVATE grading)
set_target_properties(grade PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
install(TARGETS grade DESTINATION bin)

add_executable(confine confine/files.cpp confine/main.cpp confine/system_calls.cpp)
target_link_libraries(confine PRIVATE support)
set_target_properties(confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${parts}>")
add_dependencies(grade confine gpusim-cc)
install(TARGETS confine DESTINATION lib/grade)

# The headers that a student's file may include. As system headers, their unused parts are not compiled.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/common/*.h")
list(FILTER headers EXCLUDE REGEX "/tests/")
file(REMOVE_RECURSE "${parts}/common") # or a header that has gone would still be found
foreach(header IN LISTS headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${header}")
  file(READ "${PROJECT_SOURCE_DIR}/${header}" text)
  file(WRITE "${parts}/${header}" "#pragma GCC system_header\n#line 1\n${text}")
endforeach()
install(DIRECTORY "${parts}/common" DESTINATION lib/grade)

# The starters and solutions, to know them among a student's files. A submission cannot read these, as it
# could in lib/ if the compiler had the same prefix.
file(GLOB originals CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/0?_*/exercises/*.cu"
     "${PROJECT_SOURCE_DIR}/0?_*/solutions/*.cu")
foreach(original IN LISTS originals)
  set(copy "${PROJECT_BINARY_DIR}/share/grade/originals/${original}.original")
  add_custom_command(OUTPUT "${copy}" COMMAND "${CMAKE_COMMAND}" -E copy "${PROJECT_SOURCE_DIR}/${original}" "${copy}"
                     DEPENDS "${PROJECT_SOURCE_DIR}/${original}" COMMENT "" VERBATIM)
  target_sources(grade PRIVATE "${copy}")
endforeach()
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/grade/originals" DESTINATION share/grade)

# The harness: always for the simulator, which gives the marks, and also for a GPU on that back end.
set(harness_sources harness/blocks.cu harness/calls.cu)
set(harness_objects)
foreach(source IN LISTS harness_sources)
  cmake_path(GET source STEM name)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/harness_${name}.o")
  add_custom_command(
    OUTPUT "${object}"
    COMMAND gpusim-cc -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}" -MD -MQ "${object}" -MF "${object}.d"
    DEPENDS gpusim-cc "${source}"
    DEPFILE "${object}.d"
    VERBATIM)
  list(APPEND harness_objects "${object}")
endforeach()
add_part(harness_sim harness/channel.cpp harness/heap.cpp harness/simulated.cpp ${harness_objects})
target_include_directories(harness_sim PRIVATE ../gpusim/include ../gpusim/runtime ../trace/include)
target_compile_options(harness_sim PRIVATE -O2) # as the simulator is, whose inline functions it shares
if(LESSONS_USE STREQUAL "cuda")
  add_part(harness_cuda harness/channel.cpp harness/on_gpu.cpp ${harness_sources})
endif()

# The handout has none of these, since the tests hold answers.
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/tests/CMakeLists.txt")
  add_custom_target(handout
    COMMAND "${CMAKE_COMMAND}" "-DGRADE=$<TARGET_FILE:grade>" "-DARCHIVE=${PROJECT_BINARY_DIR}/handout.zip"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/handout.cmake"
    USES_TERMINAL VERBATIM)
  add_dependencies(handout grade)
  # Gradescope looks for its two scripts at the archive's root.
  add_custom_target(gradescope
    COMMAND "${CMAKE_COMMAND}" -E rm -rf autograder
    COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/gradescope" autograder
    COMMAND "${CMAKE_COMMAND}" -E chdir autograder "${CMAKE_COMMAND}" -E tar xf "${PROJECT_BINARY_DIR}/handout.zip"
    COMMAND "${CMAKE_COMMAND}" -E chdir autograder "${CMAKE_COMMAND}" -E tar cf "${PROJECT_BINARY_DIR}/gradescope.zip"
            --format=zip setup.sh run_autograder handout
    COMMAND "${CMAKE_COMMAND}" -E echo "Wrote ${PROJECT_BINARY_DIR}/gradescope.zip"
    VERBATIM)
  add_dependencies(gradescope handout)
  add_subdirectory(tests)
endif()
