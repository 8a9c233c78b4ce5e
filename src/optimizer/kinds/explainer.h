/* Writes the properties of one plan node, each on a line of its own. */
#pragma once

#include "plan/plan.h"

/* How far a node is indented: one step for it and for each node above it. */
typedef struct indent {
    const struct indent *above;
    bool is_last; /* of its parent's inputs */
} indent;

typedef struct explainer {
    buffer *out;
    arena *arena;
    const plan_node *node;
    const indent *indent;
    bool is_lineage;  /* all that tells it from another node, and nothing that is only for speed */
    bool shows_types; /* of every part of each expression */
    bool shows_all;   /* and what else can differ between the statements of one job: zones, say */
} explainer;

void explain_indent(buffer *out, const indent *step);

/* Begins a property. */
void explain_property(const explainer *x, const char *name);
/* Begins the property for its first item, and separates the others. */
void explain_item(const explainer *x, const char *name, int index);

/* The type of the first input, or for a scan of its table. */
const type *explained_input(const explainer *x);

/* These write within a line. */
void explain_write(const explainer *x, const expr *e, const type *row);
void explain_zone(const explainer *x, const zone *z);
void explain_duration(buffer *out, const char *name, int64_t ms);
void explain_sort_key(buffer *out, sort_key key, const type *row);
void explain_call_of(const explainer *x, const aggregate_call *call);

/* These write a whole property, or nothing if there is nothing to say. */
void explain_expr(const explainer *x, const char *name, const expr *e);
/* Expressions that are the node's first columns. */
void explain_columns(const explainer *x, const char *name, const expr *const *list, int count);
/* The node's columns from `first` on. */
void explain_added(const explainer *x, const char *name, int first);
void explain_window_of(const explainer *x, const window_spec *w);
