# Makes each of PROGRAM's fallible calls fail in turn. Every run must stop, say which call, and not pass.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../script.cmake")

set(n 257)
set(ENV{GPUSIM_FAIL_CALL} list)
run("${PROGRAM}" ${n})
expect(0 "GPUSIM_FAIL_CALL: call 1 is")
string(REGEX MATCHALL "GPUSIM_FAIL_CALL: call [0-9]+" calls "${printed}")
list(TRANSFORM calls REPLACE "^.* " "")

set(ENV{PATH} /nonexistent) # hides addr2line: no line is needed now, and looking them up is the slow part
set(made_to_fail 0)
foreach(call IN LISTS calls)
  set(ENV{GPUSIM_FAIL_CALL} ${call})
  run("${PROGRAM}" ${n})
  # Threads take turns differently each run, so ask which call it was. This run may even make fewer.
  if(NOT printed MATCHES "GPUSIM_FAIL_CALL: call ${call}, (cuda[A-Za-z0-9]+|the launch)[^\n]*\n")
    expect(0 "\nPASS\n$")
    continue()
  endif()
  math(EXPR made_to_fail "${made_to_fail} + 1")
  string(REPLACE "the launch" "cudaGetLastError" name "${CMAKE_MATCH_1}")
  string(REPLACE "${CMAKE_MATCH_0}" "" printed "${printed}")
  expect("1|77" "(error: |No usable GPU)[^\n]*${name}")
  if(printed MATCHES "\nPASS|gpusim: ")
    message(SEND_ERROR "With call ${call} failing, the program went on:\n${printed}")
  endif()
endforeach()

list(LENGTH calls listed)
math(EXPR most_of_them "${listed} * 3 / 4 + 1")
if(made_to_fail LESS most_of_them)
  message(SEND_ERROR "Only ${made_to_fail} of the ${listed} calls that were listed could be made to fail.")
endif()
