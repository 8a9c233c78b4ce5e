/* The kernels and resolvers that the table in math.c takes from other files. */
#pragma once

#include "expr/function.h"

/* rounding.c */
void math_floor(call *c, const column *args, selection rows, column *out);
void math_ceil(call *c, const column *args, selection rows, column *out);
void math_round(call *c, const column *args, selection rows, column *out);
void math_truncate(call *c, const column *args, selection rows, column *out);
value math_sign(call *c, const value *args);
weir_status resolve_whole(call_site *site, weir_error *err);
weir_status resolve_places(call_site *site, weir_error *err);
weir_status resolve_signum(call_site *site, weir_error *err);

/* random.c */
void random_doubles(call *c, const column *args, selection rows, column *out);
void random_integers(call *c, const column *args, selection rows, column *out);
void random_uuids(call *c, const column *args, selection rows, column *out);
weir_status resolve_seed(call_site *site, weir_error *err);
