/* Puts a shuffle between a node and one of its inputs. */
#pragma once

#include "connectors/group.h"
#include "optimizer/placement.h"

typedef struct cutter {
    arena *arena;
    const plan *whole;
    const group_host *host;
    group_spec *spec;
    plan_node **senders; /* a NODE_SINK for each shuffle */
    int sender_count;
    buffer *layout; /* describes all that the spec's is a hash of */
} cutter;

/* These change `node`. The keys refer to the input as it was. */
void cut_before(cutter *c, plan_node *node, int input, expr_list keys);
void cut_to_all(cutter *c, plan_node *node, int input);
/* For an aggregate that can be split, by some of its own keys. */
void cut_with_partials(cutter *c, plan_node *node, expr_list keys);

/* Whether a source of the node, in its own piece of the plan, may stop holding time back. */
bool cutter_may_idle(const cutter *c, const plan_node *node);
