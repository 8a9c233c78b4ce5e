/* Tells the user something that is no error. Any thread may. */
#pragma once

#include "base/common.h"

/* All zero if nobody listens. */
typedef struct notifier {
    void (*notify)(void *context, const char *message);
    void *context;
} notifier;

PRINTF_LIKE(2, 3) void notify(const notifier *user, const char *format, ...);
