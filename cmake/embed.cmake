# embed(TARGET FILE) compiles a file into the target: a.b becomes `const str EMBEDDED_A_B`, whose
# bytes are followed by a terminator. The build runs this same file as the script that writes the C.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(WRITE ${OUTPUT} "#include \"base/str.h\"\nstatic const char BYTES[] = \"${bytes}\";\n"
                       "const str ${SYMBOL} = {BYTES, sizeof BYTES - 1};\n")
  return()
endif()

function(embed target input)
  get_filename_component(name ${input} NAME)
  string(MAKE_C_IDENTIFIER "EMBEDDED_${name}" symbol)
  string(TOUPPER ${symbol} symbol)
  set(output ${CMAKE_BINARY_DIR}/embedded/${name}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${output})
endfunction()
