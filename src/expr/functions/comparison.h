/* What the functions that compare values share. */
#pragma once

#include "expr/function.h"

/* Casts the arguments so that they compare as they are stored. DECIMALs that no one type holds are
 * the exception: they keep their own scales. */
weir_status comparison_align(call_site *site, weir_error *err);

/* The resolver of IN. */
weir_status resolve_in_list(call_site *site, weir_error *err);
