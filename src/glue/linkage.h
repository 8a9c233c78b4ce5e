/* The glue folder holds weir's only C++: thin layers that let C call C++ libraries. Its headers are
 * read by both languages, and no exception leaves it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GLUE extern "C"
#else
#define GLUE
#endif
