function(gpusim_test name)
  add_test(NAME gpusim.${name} COMMAND ${ARGN})
  set_tests_properties(gpusim.${name} PROPERTIES LABELS gpusim SKIP_RETURN_CODE 77 TIMEOUT 300
                       ENVIRONMENT "GPUSIM_DEVICES=;GPUSIM_FAIL_CALL=")
endfunction()

# test_cases(<program> [JUDGED_BY_PASS <case>...] [PROPERTIES <name> <value>...]) makes a test of each case of the
# target gpusim_<program>. The cases are known only when CTest runs, so their properties must be given here.
# A case that is JUDGED_BY_PASS may end with a diagnosis, and so with any exit status.
function(test_cases program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "JUDGED_BY_PASS;PROPERTIES")
  target_link_libraries(gpusim_${program} PRIVATE support_child) # for child.h
  list(TRANSFORM arg_JUDGED_BY_PASS PREPEND gpusim.${program}.)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${program}_cases")
  file(GENERATE OUTPUT "${script}$<CONFIG>.cmake" CONTENT "
    include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/list_cases.cmake]])
    list_cases(gpusim.${program} [[$<TARGET_FILE:gpusim_${program}>]] ${arg_PROPERTIES})
    foreach(test ${arg_JUDGED_BY_PASS})
      set_tests_properties(\${test} PROPERTIES PASS_REGULAR_EXPRESSION PASS)
    endforeach()\n")
  set(configuration "${CMAKE_BUILD_TYPE}")
  if(CMAKE_CONFIGURATION_TYPES)
    set(configuration "\${CTEST_CONFIGURATION_TYPE}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}${configuration}.cmake")
endfunction()

# For tests that hold the simulator to the real runtime. It plays CUDA 13, so an older toolkit cannot judge it.
function(add_compared_program target source)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_cuda_program(${target} ${source})
  else()
    gpusim_add_executable(${target} ${source})
  endif()
endfunction()

# On the chosen back end. Another process on a GPU can hold up a call, which would look like a wait.
string(COMPARE EQUAL "${LESSONS_USE}" cuda on_gpu)
add_compared_program(gpusim_conformance conformance.cu)
test_cases(conformance JUDGED_BY_PASS diagnosed_errors PROPERTIES RUN_SERIAL ${on_gpu})
add_compared_program(gpusim_language language.cu)
test_cases(language JUDGED_BY_PASS not_a_symbol)

# On the simulator, whichever back end the lessons use.
foreach(program diagnoses ordering model)
  gpusim_add_executable(gpusim_${program} ${program}.cu)
  test_cases(${program})
endforeach()

gpusim_add_executable(gpusim_speed speed.cu)
target_link_libraries(gpusim_speed PRIVATE support_child)
set_target_properties(gpusim_speed PROPERTIES EXCLUDE_FROM_ALL ON)

add_google_test(gpusim.rewrite gpusim_rewrite_test SOURCES rewrite_test.cpp LIBRARIES gpusim_rewriter
                PROPERTIES LABELS gpusim)

# fuzz_rewrite.cpp says how to run it. It is compiled here so that it cannot rot.
add_library(gpusim_fuzz_rewrite OBJECT fuzz_rewrite.cpp)
target_link_libraries(gpusim_fuzz_rewrite PRIVATE gpusim_rewriter)

# A folder for each part of the simulator.
file(GLOB parts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM parts REPLACE "/.*" "")
list(REMOVE_ITEM parts lessons) # added once the lessons exist
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()
