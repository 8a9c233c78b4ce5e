/* Turns the captures of a match into fields: typed, nested, and gathered where names repeat. */
#pragma once

#include "clean/grok/automaton.h"

typedef struct grok_fields grok_fields;

/* Refuses, at `at`, a name that is malformed or is both a value and a parent. */
const grok_fields *grok_fields_plan(setup *s, place at, const grok_tree *tree, bool keeps_empty);

weir_outcome grok_fields_stage(const grok_fields *plan, record *r, str text, tagged_positions tags);
