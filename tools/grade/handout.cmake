# cmake -DGRADE=<grade> -DARCHIVE=<file.zip> -P handout.cmake
#
# Packs the course for students. Files are chosen by name, not by git, so that it works from a download too.
cmake_minimum_required(VERSION 3.22)
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../..")
if(NOT ARCHIVE MATCHES "\\.zip$" OR NOT EXISTS "${GRADE}")
  message(FATAL_ERROR "Usage: cmake -DGRADE=<grade> -DARCHIVE=<file.zip> -P handout.cmake")
endif()
cmake_path(ABSOLUTE_PATH GRADE)
cmake_path(ABSOLUTE_PATH ARCHIVE)
set(stage "${ARCHIVE}.parts") # an earlier archive stays until this one is complete
file(REMOVE_RECURSE "${stage}")

file(GLOB top RELATIVE "${root}" "${root}/CMakeLists.txt" "${root}/CMakePresets.json" "${root}/README.md"
     "${root}/CHANGELOG.md" "${root}/LICENSE*" "${root}/.gitignore" "${root}/.clang-format" "${root}/colab.ipynb"
     "${root}/Dockerfile" "${root}/.dockerignore" "${root}/.devcontainer/*")
file(GLOB_RECURSE files RELATIVE "${root}" "${root}/cmake/*" "${root}/common/*" "${root}/docs/*" "${root}/tools/*")
file(GLOB lesson_files LIST_DIRECTORIES false RELATIVE "${root}" "${root}/0?_*/*" "${root}/0?_*/figures/*"
     "${root}/0?_*/exercises/README.md")
list(APPEND files ${lesson_files})
list(FILTER files INCLUDE REGEX "\\.(cu|cpp|h|in|cmake|txt|md|svg|png|py|sh|ipynb|trace)$|^tools/gpusim/include/")
# The grader's tests hold answers, and the tests of the docs need the solutions.
list(FILTER files EXCLUDE REGEX "^(tools/grade|docs)/tests/|^docs/instructors.md$|^tools/grade/gradescope/")

# Only the starters themselves, since a copy beside one may well be an attempt at it.
file(GLOB exercises "${root}/tools/grade/exercises/*.cpp")
foreach(exercise IN LISTS exercises)
  cmake_path(GET exercise STEM name)
  file(GLOB starter RELATIVE "${root}" "${root}/0?_*/exercises/${name}.cu")
  if(NOT starter)
    message(FATAL_ERROR "No handout was made: ${name} has no starter.")
  endif()
  list(APPEND files ${starter})
endforeach()

foreach(file IN LISTS top files)
  configure_file("${root}/${file}" "${stage}/handout/${file}" COPYONLY)
  if(file MATCHES "\\.md$") # a link to the instructors' page would lead nowhere
    file(READ "${root}/${file}" page)
    string(REGEX REPLACE "\\[([^]]*)\\]\\([^)]*instructors\\.md[^)]*\\)" "\\1" page "${page}")
    file(WRITE "${stage}/handout/${file}" "${page}")
  endif()
endforeach()

message(STATUS "Checking that no starter earns a mark")
execute_process(COMMAND "${GRADE}" --json results.json --allow-unconfined --only all handout WORKING_DIRECTORY "${stage}"
                OUTPUT_VARIABLE table)
set(score "")
if(EXISTS "${stage}/results.json")
  file(READ "${stage}/results.json" results)
  string(JSON score GET "${results}" score)
endif()
if(score STREQUAL "0")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E tar cf handout.zip --format=zip handout
                  WORKING_DIRECTORY "${stage}" COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME "${stage}/handout.zip" "${ARCHIVE}")
endif()
file(REMOVE_RECURSE "${stage}")
if(NOT score STREQUAL "0")
  message(NOTICE "${table}")
  message(FATAL_ERROR "No handout was made: every starter must score 0. Restore those that have been solved.")
endif()
message(STATUS "Wrote ${ARCHIVE}")
