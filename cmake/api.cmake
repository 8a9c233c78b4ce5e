# Programs that use only the public interface. Like users' own, they may leave out initialisers and
# ignore a callback's arguments.
function(add_weir_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} libweir m)
  target_compile_options(${target} PRIVATE -Wno-unused-parameter -Wno-missing-field-initializers)
endfunction()

# Each examples/FOLDER/NAME.c is the program examples/NAME.
file(GLOB example_sources CONFIGURE_DEPENDS examples/stream/*.c examples/batch/*.c)
foreach(source ${example_sources})
  get_filename_component(name ${source} NAME_WE)
  add_weir_program(example-${name} ${source})
  set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY examples)
endforeach()
target_link_libraries(example-async-lookup curl Threads::Threads)

# Each tests/api/NAME_test.c is the cmocka program api_NAME_test.
if(CMOCKA_FOUND)
  file(GLOB api_test_sources CONFIGURE_DEPENDS tests/api/*_test.c)
  foreach(source ${api_test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_weir_program(api_${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(api_${name} PkgConfig::CMOCKA Threads::Threads)
    add_dependencies(unit-tests api_${name})
    add_test(NAME api_${name} COMMAND api_${name})
  endforeach()
  add_weir_program(group_job EXCLUDE_FROM_ALL tests/support/group_job.c)
  add_dependencies(unit-tests group_job)
endif()
