/* The process's one JVM, which is started on first use. All that passes to it and back is UTF-8. */
#pragma once

#include "base/buffer.h"

/* A weir.Stage. Any thread may run it. */
typedef struct jvm_stage jvm_stage;

/* `request` is what weir.Stage.load takes. A refusal has no place. */
weir_status jvm_stage_load(arena *a, str request, jvm_stage **out, weir_error *err);

/* Accepts NULL. */
void jvm_stage_free(void *stage);

/* What weir.Stage.run answers, in `a`. */
str jvm_stage_run(const jvm_stage *stage, str input, arena *a);
