/* Finds the decoder or filter that a `type` names. */
#pragma once

#include "clean/setup.h"

typedef enum stage_role { ROLE_DECODER, ROLE_FILTER } stage_role;

typedef struct registry {
    const weir_plugin **plugins;
    int count;
} registry;

/* The built-in stages, those of the config's `plugins`, and the host's: NULL, or ending in it. */
registry registry_new(setup *s, const weir_plugin *const *hosts);

/* NULL after refusing the type. */
const weir_plugin *registry_find(const registry *known, setup *s, stage_role role,
                                 const config_node *type);
