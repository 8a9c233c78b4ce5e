# The examples and the benchmarks' tools.

# For a program that uses only the public interface. Like users' own, it may leave out initialisers
# and ignore a callback's arguments.
add_library(public-api INTERFACE)
target_link_libraries(public-api INTERFACE libweir m Threads::Threads)
target_compile_options(public-api INTERFACE -Wno-unused-parameter -Wno-missing-field-initializers)

# Each of the SOURCES, NAME.c, is the program FOLDER/PREFIXNAME, and the target FOLDER-PREFIXNAME.
# With a GROUP, they are built by that target and not by default. With TESTS, ctest runs them.
function(add_programs)
  cmake_parse_arguments(each "TESTS" "FOLDER;PREFIX;GROUP" "SOURCES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${each_SOURCES})
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    set(name ${each_PREFIX}${name})
    set(target ${name})
    if(each_FOLDER)
      set(target ${each_FOLDER}-${name})
    endif()
    add_executable(${target} ${source})
    target_link_libraries(${target} ${each_LIBRARIES})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ./${each_FOLDER})
    if(each_GROUP)
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
      add_dependencies(${each_GROUP} ${target})
    endif()
    if(each_TESTS)
      add_test(NAME ${target} COMMAND ${target})
    endif()
  endforeach()
endfunction()

add_programs(SOURCES examples/stream/*.c examples/batch/*.c FOLDER examples LIBRARIES public-api)
target_link_libraries(examples-async-lookup curl)
if(NOT WEIR_OPENCL)
  set_target_properties(examples-matrix-vector PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Each examples/functions/NAME.c is the library examples/NAME.so.
file(GLOB function_sources CONFIGURE_DEPENDS examples/functions/*.c)
foreach(source ${function_sources})
  get_filename_component(name ${source} NAME_WE)
  add_library(examples-${name} MODULE ${source})
  set_target_properties(examples-${name} PROPERTIES
      OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY examples)
  target_include_directories(examples-${name} PRIVATE include)
  target_link_libraries(examples-${name} m)
  add_dependencies(weir examples-${name})
endforeach()

add_custom_target(bench-tools)
add_programs(SOURCES bench/*.c FOLDER bench GROUP bench-tools LIBRARIES engine)
add_programs(SOURCES bench/api/*.c FOLDER bench PREFIX api- GROUP bench-tools LIBRARIES public-api)
