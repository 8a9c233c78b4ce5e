# Libraries that are loaded when a job first needs them, so that only their headers are needed here.

pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd>=0.9.71)
set_source_files_properties(src/monitor/server.c PROPERTIES
    INCLUDE_DIRECTORIES "${MICROHTTPD_INCLUDE_DIRS}")

option(WEIR_ROCKSDB "Build the rocksdb state backend" ON)
if(WEIR_ROCKSDB)
  pkg_check_modules(ROCKSDB REQUIRED rocksdb)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" rocksdb_series ${ROCKSDB_VERSION})
  set_source_files_properties(src/state/rocks.c PROPERTIES
      COMPILE_DEFINITIONS "ROCKSDB_LIBRARY=\"librocksdb.so.${rocksdb_series}\""
      INCLUDE_DIRECTORIES "${ROCKSDB_INCLUDE_DIRS}")
endif()

function(database_driver option driver package library)
  option(${option} "Build the jdbc connector's ${driver} driver" ON)
  if(${option})
    string(TOUPPER ${driver} name)
    pkg_check_modules(${name} REQUIRED ${package})
    set_source_files_properties(src/connectors/jdbc/${driver}.c PROPERTIES
        COMPILE_DEFINITIONS "${name}_LIBRARY=\"${library}\""
        INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIRS}")
  endif()
endfunction()

database_driver(WEIR_POSTGRES postgres libpq libpq.so.5)
database_driver(WEIR_MYSQL mysql libmariadb libmariadb.so.3)
database_driver(WEIR_SQLITE sqlite sqlite3 libsqlite3.so.0)

option(WEIR_OPENCL "Build the calls of weir/gpu.h" ON)
if(NOT WEIR_OPENCL)
  file(GLOB gpu_sources src/gpu/*.c src/api/stream/gpu.c src/operators/stream/gpu_map.c)
  set_source_files_properties(${gpu_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
