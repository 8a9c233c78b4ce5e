cmake_minimum_required(VERSION 3.25)
file(STRINGS include/weir/base.h version REGEX "#define WEIR_VERSION ")
string(REGEX MATCH "[0-9.]+" version ${version})
project(weir VERSION ${version} DESCRIPTION "A stream processor" LANGUAGES C CXX)
include(GNUInstallDirs)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Release ships. Dev compiles fastest. Asan (with UBSan) and Tsan are for the tests.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
  set(CMAKE_${language}_FLAGS_DEV "-O0 -g")
  set(CMAKE_${language}_FLAGS_ASAN
      "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer")
  set(CMAKE_${language}_FLAGS_TSAN "-O1 -g1 -fsanitize=thread")
endforeach()
# Fused multiply-adds would round differently from Flink.
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
                  libisal libpcre2-8 libutf8proc libxxhash libzstd nettle simdjson yaml-0.1)
find_library(CCTZ cctz REQUIRED)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX "/src/cli/")
option(WEIR_KAFKA "Build the Kafka connectors and the partitioner" ON)
if(NOT WEIR_KAFKA)
  list(FILTER engine_sources EXCLUDE REGEX "/src/(connectors/kafka|partition|api/partitioner)/")
  set_source_files_properties(src/connectors/connector.c PROPERTIES COMPILE_DEFINITIONS NO_KAFKA)
endif()
add_library(engine STATIC ${engine_sources})
set_target_properties(engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(engine PUBLIC include src)
target_link_libraries(engine PUBLIC PkgConfig::LIBS ${CCTZ} Threads::Threads m ${CMAKE_DL_LIBS})

include(cmake/embed.cmake)
embed(engine ${CMAKE_SOURCE_DIR}/src/clean/grok/patterns.txt)
include(cmake/monitor.cmake)
include(cmake/java.cmake)
include(cmake/databases.cmake)

# RocksDB is loaded at run time, so only its header and its library's name are needed here.
option(WEIR_ROCKSDB "Build the rocksdb state backend" ON)
if(WEIR_ROCKSDB)
  pkg_check_modules(ROCKSDB REQUIRED rocksdb)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" rocksdb_series ${ROCKSDB_VERSION})
  set_source_files_properties(src/state/rocks.c PROPERTIES
      COMPILE_DEFINITIONS "ROCKSDB_LIBRARY=\"librocksdb.so.${rocksdb_series}\""
      INCLUDE_DIRECTORIES "${ROCKSDB_INCLUDE_DIRS}")
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/src/cli/manual/")
add_executable(weir ${cli_sources} src/clean/plugin_api.c)
target_link_libraries(weir engine)
set_target_properties(weir PROPERTIES ENABLE_EXPORTS ON) # plugins call back into it

# Each examples/functions/NAME.c is the library examples/NAME.so.
file(GLOB function_sources CONFIGURE_DEPENDS examples/functions/*.c)
foreach(source ${function_sources})
  get_filename_component(name ${source} NAME_WE)
  add_library(example-${name} MODULE ${source})
  set_target_properties(example-${name} PROPERTIES
      OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY examples)
  target_include_directories(example-${name} PRIVATE include)
  target_link_libraries(example-${name} m)
  add_dependencies(weir example-${name})
endforeach()

include(cmake/library.cmake)
include(cmake/manual.cmake)

# Each bench/NAME.c is the program bench/NAME.
add_custom_target(bench-tools)
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench-${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(bench-${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY bench)
  target_link_libraries(bench-${name} engine)
  add_dependencies(bench-tools bench-${name})
endforeach()

add_library(faults MODULE EXCLUDE_FROM_ALL tests/faults/faults.c)

# Each tests/unit/NAME_test.c is a cmocka program. The other files there serve them all.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
  enable_testing()
  add_custom_target(unit-tests)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/unit/*_test.c)
  file(GLOB support_sources CONFIGURE_DEPENDS tests/unit/*.c)
  list(FILTER support_sources EXCLUDE REGEX "_test.c$")
  add_library(test-support STATIC EXCLUDE_FROM_ALL ${support_sources})
  target_link_libraries(test-support PUBLIC engine PkgConfig::CMOCKA)
  foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} test-support)
    add_dependencies(unit-tests ${name})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()

include(cmake/api.cmake)
include(cmake/datastream.cmake)
include(cmake/gpu.cmake)
include(cmake/fuzz.cmake)

if(WEIR_KAFKA)
  include(cmake/partitioner.cmake)
endif()
include(cmake/install.cmake)
