/* FOR SYSTEM_TIME AS OF: a temporal join if that is an event time, and a lookup if it is a
 * processing time. Either reads a table, or a deduplication, through the views that lie over it. */
#pragma once

#include "plan/as_of.h"
#include "sql/binder.h"

relation *bind_join_as_of(binder *b, const ast_join *join, relation *left, relation *right,
                          place at);

/* ---- What the two kinds share ---- */

/* The right side, as one filter and one projection. */
typedef struct flat_view {
    plan_node *base;
    const expr **columns;
    int count;
    const expr *filter; /* may be NULL */
} flat_view;

typedef struct joining {
    binder *binder;
    relation *left, *right;
    const relation *both;
    flat_view view;
    expr_list parts; /* of the condition, over `both`: those that no key has taken */
    bool keeps_unmatched;
    place at; /* of the right side */
} joining;

/* `e` may be NULL. The result counts against the limits. */
const expr *view_substitute(binder *b, const expr *e, const expr *const *columns);

/* Makes the view read what `columns` are made of. */
void view_see_through(binder *b, flat_view *view, const expr *const *columns);

/* For each wanted column of the base: what an equality asks it to be, in the column's type; or
 * NULL. The part leaves the condition if that says it all. */
const expr **as_of_take_keys(joining *j, const type *base, const bool *is_wanted);

/* Takes the parts that the left row must meet by itself, which may be there to protect a key. */
const expr *as_of_take_guard(joining *j);

/* The first columns of `joined` are those of both sides. The right one has no time attributes. */
relation *as_of_with_traits(const joining *j, relation *joined);

/* Each gives NULL if it is refused. */
relation *bind_lookup_join(joining *j, place at);
relation *bind_temporal_join(joining *j, const expr *time, place at);
