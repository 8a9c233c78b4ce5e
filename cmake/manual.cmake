# The manual page and the shells' completions, from the table of commands and flags.
file(GLOB manual_sources CONFIGURE_DEPENDS src/cli/manual/*.c)
add_executable(write-manual ${manual_sources} src/cli/usage.c)
target_include_directories(write-manual PRIVATE include src)

add_custom_command(OUTPUT weir.1
    BYPRODUCTS completions/weir completions/_weir completions/weir.fish
    COMMAND ${CMAKE_COMMAND} -E make_directory completions
    COMMAND write-manual
    DEPENDS write-manual)
add_custom_target(manual DEPENDS weir.1)
add_dependencies(weir manual)

set(completions ${CMAKE_BINARY_DIR}/completions)
set(shared ${CMAKE_INSTALL_DATADIR})
# zsh gets it twice, as Debian reads vendor-completions under /usr and site-functions elsewhere.
install(FILES ${CMAKE_BINARY_DIR}/weir.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completions}/weir DESTINATION ${shared}/bash-completion/completions)
install(FILES ${completions}/_weir DESTINATION ${shared}/zsh/vendor-completions)
install(FILES ${completions}/_weir DESTINATION ${shared}/zsh/site-functions)
install(FILES ${completions}/weir.fish DESTINATION ${shared}/fish/vendor_completions.d)
