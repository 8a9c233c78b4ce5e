# The tests that are in C, and the programs and libraries that the others use.
file(GLOB runner_sources CONFIGURE_DEPENDS tests/conformance/datastream-runner/*.c)
add_executable(datastream-conformance ${runner_sources})
target_link_libraries(datastream-conformance public-api yaml)

add_library(faults MODULE EXCLUDE_FROM_ALL tests/faults/faults.c)

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  return()
endif()
enable_testing()
add_custom_target(unit-tests)

file(GLOB support_sources CONFIGURE_DEPENDS tests/unit/*.c)
list(FILTER support_sources EXCLUDE REGEX "_test.c$")
add_library(test-support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test-support PUBLIC engine PkgConfig::CMOCKA)

add_programs(SOURCES tests/unit/*_test.c GROUP unit-tests TESTS LIBRARIES test-support)
add_programs(SOURCES tests/api/*_test.c PREFIX api_ GROUP unit-tests TESTS
             LIBRARIES public-api PkgConfig::CMOCKA)
add_programs(SOURCES tests/support/group_job.c GROUP unit-tests LIBRARIES public-api)
