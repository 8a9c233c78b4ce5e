/* What the two families of JSON functions share. */
#pragma once

#include "data/json_tree.h"
#include "expr/function.h"

/* The tree of a document, which lasts until the next call. Its text is in the call's arena. Returns
 * NULL if it is malformed, and then `*why`, if given, tells how. */
const json_node *json_call_parse(call *c, str text, const char **why);

/* Appends a value as the functions write it: compact, with sorted keys and exact numbers. */
void json_call_write(call *c, buffer *out, const json_node *node);

/* The keywords that are passed as literals differ in their first letter. */
static inline char json_keyword(value keyword)
{
    return keyword.as_text.size ? keyword.as_text.data[0] : '\0';
}
