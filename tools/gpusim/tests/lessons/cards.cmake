# PROGRAM passes on every card, and in the multi-GPU lesson on several at once.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../script.cmake")

set(machines c1060 c2050 gtx680 k20c t4 a100 rtx4060 h100 h200)
set(n 20011)
if(LESSON STREQUAL "07_multi_gpu")
  list(APPEND machines t4,t4 t4,h100,h100 c1060,h100 h100,h100,h100,h100,h100,h100,h100,h100
       c1060,c2050,gtx680,k20c,t4,h100,t4,c1060)
  set(n 1100009) # more than one of any program's blocks
endif()
foreach(machine IN LISTS machines)
  set(ENV{GPUSIM_DEVICES} ${machine})
  run("${PROGRAM}" ${n})
  expect(0 "^Device 0: [^\n]*simulated" "\nPASS\n$")
  if(machine MATCHES ",")
    string(REGEX MATCHALL "," commas ${machine})
    list(LENGTH commas last)
    expect(0 "\nDevice ${last}: ")
  endif()
endforeach()
