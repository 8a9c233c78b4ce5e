/* The operator of weir_async. Its spec is an async_spec. */
#pragma once

#include "operators/stream/async/mailbox.h"

typedef struct async_spec {
    weir_async_options options; /* with the defaults filled in */
    mailbox *mailbox;
} async_spec;

op *async_new(const op_env *env, const plan_node *node);
