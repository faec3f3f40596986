# cmake -DROOT=<repository> -DGRADE=<grade> -DCOMPILER=<c++> -DGENERATOR=<name> -DSCRATCH=<folder> -P handout_test.cmake
#
# The handout holds no answer, builds and marks by itself, and takes the varied workload of docs/instructors.md.
cmake_minimum_required(VERSION 3.22)

function(run status folder)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" RESULT_VARIABLE result OUTPUT_VARIABLE output
                  ERROR_VARIABLE output)
  if(NOT result STREQUAL status)
    message(FATAL_ERROR "`${ARGN}` ended with ${result}, not ${status}:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE "${SCRATCH}")
file(MAKE_DIRECTORY "${SCRATCH}")
run(0 "${SCRATCH}" "${CMAKE_COMMAND}" "-DGRADE=${GRADE}" "-DARCHIVE=${SCRATCH}/handout.zip" -P "${ROOT}/tools/grade/handout.cmake")
file(ARCHIVE_EXTRACT INPUT "${SCRATCH}/handout.zip" DESTINATION "${SCRATCH}/a student")
set(handout "${SCRATCH}/a student/handout")

file(GLOB_RECURSE answers RELATIVE "${handout}" "${handout}/*")
list(FILTER answers INCLUDE REGEX "solutions/|answers|^tools/grade/tests/|instructors|^.github")
if(answers)
  message(FATAL_ERROR "The handout holds ${answers}")
endif()

file(GLOB_RECURSE needed RELATIVE "${ROOT}" "${ROOT}/common/*.h" "${ROOT}/0?_*/minimal.cu")
foreach(file IN LISTS needed)
  if(NOT EXISTS "${handout}/${file}")
    message(FATAL_ERROR "The handout lacks ${file}")
  endif()
endforeach()

# Unoptimized, since that builds in half the time.
run(0 "${handout}" "${CMAKE_COMMAND}" -B build -G "${GENERATOR}" -DLESSONS_BACKEND=sim "-DCMAKE_CXX_COMPILER=${COMPILER}"
    -DCMAKE_BUILD_TYPE=None)
run(0 "${handout}" "${CMAKE_COMMAND}" --build build --target grade --parallel 2)
set(grade "${handout}/build/bin/grade")
set(smooth 04_streams_depth/exercises/smooth.cu)
run(1 "${handout}" "${grade}" ${smooth})
file(COPY_FILE "${ROOT}/04_streams_depth/solutions/smooth.cu" "${handout}/${smooth}")
run(0 "${handout}" "${grade}" --only smooth .)

file(READ "${ROOT}/docs/instructors.md" page)
string(REGEX MATCH "\nsed -i [^\n]*" vary "${page}")
file(WRITE "${SCRATCH}/vary.sh" "${vary}\n")
run(0 "${handout}" sh "${SCRATCH}/vary.sh")
run(0 "${handout}" "${CMAKE_COMMAND}" --build build --target grade)
run(0 "${handout}" "${grade}" ${smooth})
run(1 "${handout}" "${grade}" "${ROOT}/04_streams_depth/solutions/smooth.cu")

# That copy now has a starter solved in place, and so must not become a handout.
run(1 "${handout}" "${CMAKE_COMMAND}" "-DGRADE=${grade}" "-DARCHIVE=${SCRATCH}/solved.zip" -P tools/grade/handout.cmake)
if(EXISTS "${SCRATCH}/solved.zip" OR NOT output MATCHES "smooth +10/10")
  message(FATAL_ERROR "A solved starter was not refused:\n${output}")
endif()
file(REMOVE_RECURSE "${SCRATCH}")
