# What the lessons teach about old cards shows in their output.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../script.cmake")

set(ENV{GPUSIM_DEVICES} c1060)
run("${BIG_GRID}")
expect(0 "63488 x 1 +blocks: ran" "65536 x 1 +blocks: cudaErrorInvalid" "N needs 65536 blocks" "\nPASS\n$")

function(expect_faster card faster slower)
  set(ENV{GPUSIM_DEVICES} ${card})
  run("${ISSUE_ORDER}")
  expect(0)
  foreach(row faster slower)
    string(REGEX MATCH "\n${${row}}[^0-9]*([0-9.]+)" found "${printed}")
    set(${row}_ms "${CMAKE_MATCH_1}")
  endforeach()
  if(NOT faster_ms LESS slower_ms)
    message(SEND_ERROR "On ${card}, '${faster}' should beat '${slower}':\n${printed}")
  endif()
endfunction()

expect_faster(c1060 breadth-first depth-first)
expect_faster(c2050 depth-first breadth-first)
expect_faster(gtx680 "uploads first" breadth-first)
