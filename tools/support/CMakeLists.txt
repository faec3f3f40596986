# Starting a child stands apart, because the simulator's runtime takes it into other people's programs.
add_library(support_child OBJECT child.cpp)
set_target_properties(support_child PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(support_child PUBLIC include)

add_library(support STATIC formats.cpp options.cpp output_file.cpp process.cpp scratch.cpp signals.cpp tool.cpp)
build_as_one(support -O1)
target_link_libraries(support PUBLIC support_child Threads::Threads)

if(GTest_FOUND)
  add_library(support_testing STATIC test_main.cpp)
  target_link_libraries(support_testing PUBLIC support GTest::gtest)
endif()

add_google_test(support.library support_tests SOURCES tests/support_test.cpp PROPERTIES LABELS support)
add_google_test(support.empty_filter_fails support_tests FILTER NoSuchTest PROPERTIES LABELS support WILL_FAIL ON)
