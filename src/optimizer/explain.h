/* Describes a plan for people. */
#pragma once

#include "plan/plan.h"

/* Appends the mode, then an indented tree from each sink down to the sources. The arena is for
 * scratch, here and below. */
void plan_explain(buffer *out, arena *a, const plan *p);

/* The rest tell one node from another. */

/* A node with all that is upstream of it, and each source's whole definition. It leaves out what
 * only depends on the nodes downstream. */
void explain_lineage(buffer *out, arena *a, const plan_node *node);

/* A node without its inputs. */
void explain_alone(buffer *out, arena *a, const plan_node *node);

/* The same, with the type of every term. */
void explain_exactly(buffer *out, arena *a, const plan_node *node);

/* The same, with all that its rows depend on: two that read alike can be one. */
void explain_fully(buffer *out, arena *a, const plan_node *node);

/* Parts of an aggregate. */
void explain_window(buffer *out, arena *a, const plan_node *node);
void explain_call(buffer *out, arena *a, const plan_node *node, const aggregate_call *call);
