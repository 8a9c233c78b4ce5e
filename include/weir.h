/* weir: a stream processor. This header brings in the whole of the library's interface.
 *
 * A program makes a job, describes streams in it, from sources to sinks, and runs it.
 *
 * Errors stick to the job. After the first, every call that describes a stream does nothing and
 * returns NULL, each accepts NULL, and weir_job_run reports that error. So check only that.
 *
 * Every call is of one of three kinds, which says who owns what, and which thread may make it.
 *
 *   It describes a job, and takes the job or its streams. One thread at a time makes these, before
 *   the job runs; different jobs are independent. The job owns what they return. They copy option
 *   structs and text. Types, tags, states and each `context` are borrowed until the job is freed.
 *
 *   It takes a weir_call, or something else that a callback was given. It is for that callback, on
 *   its thread. It copies what it is given, and what it returns lasts until the callback returns.
 *   If memory runs out it does not return, so hold no lock across it.
 *
 *   Its comment says otherwise.
 *
 * A job's workers make callbacks side by side, so what those share through a `context` is read-only
 * or locked. The calls of one worker never overlap, nor do those for one key. A callback must
 * return: it may not throw or longjmp.
 *
 * A call on an object is named weir_<noun>_<verb>. An operator is named for what it does. It takes
 * its inputs, how their records meet, `gives`, which is the type of what it emits, its callback and
 * that callback's `context`, in this order.
 *
 * In an option struct, zero stands for the default, and new members come last. Durations and times
 * are in milliseconds, the latter from 1970.
 *
 * The library never exits, sets no signal handler, and prints only what a job is told to print. */
#ifndef WEIR_H
#define WEIR_H

#include "weir/accumulate.h"
#include "weir/arrow.h"
#include "weir/async.h"
#include "weir/cep.h"
#include "weir/cleaner.h"
#include "weir/custom.h"
#include "weir/gpu.h"
#include "weir/io.h"
#include "weir/iterate.h"
#include "weir/job.h"
#include "weir/relational.h"
#include "weir/rolling.h"
#include "weir/sql.h"
#include "weir/state.h"
#include "weir/stream.h"
#include "weir/types.h"
#include "weir/window.h"

#endif
