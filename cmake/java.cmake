# The Cleaner's Java stages. Their classes are compiled into weir, which links with no JVM: it loads
# one when a config asks for it. A build without a JDK refuses such configs.
option(WEIR_JAVA "Build the Cleaner's Java stages, if there is a JDK" ON)
if(WEIR_JAVA)
  find_package(Java 11 QUIET COMPONENTS Development)
endif()
if(NOT WEIR_JAVA OR NOT Java_FOUND)
  message(STATUS "Building without the Cleaner's Java stages")
  return()
endif()

file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(SET jdk_headers NORMALIZE ${javac}/../../include)
set_source_files_properties(src/clean/java/jvm.c src/clean/java/launch.c PROPERTIES
  COMPILE_DEFINITIONS WEIR_JAVA INCLUDE_DIRECTORIES "${jdk_headers};${jdk_headers}/linux")

# Java plugins are compiled against this jar.
set(jar ${CMAKE_BINARY_DIR}/weir-stages.jar)
set(classes ${CMAKE_BINARY_DIR}/classes)
file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS src/clean/java/*.java)
add_custom_command(
  OUTPUT ${jar} ${classes}/weir/Boot.class
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 11 -Xlint:all -Werror -d ${classes} ${java_sources}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C ${classes} .
  DEPENDS ${java_sources})
embed(engine ${jar})
embed(engine ${classes}/weir/Boot.class)

include(cmake/jar.cmake)
