/* SQL functions written in C. A library includes this header alone, links with nothing, and
 * defines a `weir_function` for each function:
 *
 *     static weir_value twice(weir_call *call, const weir_value *args)
 *     {
 *         return weir_real(2 * args[0].real);
 *     }
 *     WEIR_FUNCTION(doubled, .takes = "DOUBLE", .gives = "DOUBLE", .scalar = twice);
 *
 *     CREATE FUNCTION doubled AS 'doubled' LANGUAGE C USING 'mine.so';
 *
 * Threads call a function side by side, on rows in no particular order. When memory runs out, a
 * call into weir does not return (the job fails), so hold no lock across one. */
#ifndef WEIR_FUNCTION_H
#define WEIR_FUNCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#define WEIR_FUNCTION_LINKAGE extern "C"
#else
#define WEIR_FUNCTION_LINKAGE
#endif

/* Rises with each change that a compiled function would notice. weir refuses any other. */
#define WEIR_FUNCTION_VERSION 1

#define WEIR_FUNCTION_API __attribute__((visibility("default")))
#define WEIR_FUNCTION_PRINTF __attribute__((format(printf, 2, 3)))

/* ---- Values ----
 *
 *   boolean   BOOLEAN
 *   integer   TINYINT to BIGINT; DATE (days from 1970); TIME (milliseconds of the day);
 *             TIMESTAMP[_LTZ](0 to 3) (milliseconds from 1970); INTERVAL (months or milliseconds)
 *   real      FLOAT, DOUBLE
 *   wide      DECIMAL (unscaled); TIMESTAMP[_LTZ](4 to 9) (nanoseconds from 1970)
 *   text      STRING, CHAR and VARCHAR, which are UTF-8; BYTES
 *   nested    ARRAY, MAP, MULTISET, ROW
 *
 * What an argument points to is read-only, and a result may point into it. A result that its type
 * cannot hold, such as text that is not UTF-8, fails the row. */

__extension__ typedef __int128 weir_wide;

/* Not terminated. */
typedef struct weir_text {
    const char *data;
    size_t size;
} weir_text;

/* `count` elements or entries; a ROW has a count of 1. See weir_nested_get. */
typedef struct weir_nested {
    const struct weir_column *parts;
    uint32_t offset;
    uint32_t count;
} weir_nested;

typedef struct weir_value {
    union {
        bool boolean;
        int64_t integer;
        double real;
        weir_wide wide;
        weir_text text;
        weir_nested nested;
    };
    bool is_null;
} weir_value;

/* One value for each row of a batch. */
typedef struct weir_column {
    const void *reserved;
    union {
        bool *booleans;
        int64_t *integers;
        double *reals;
        weir_wide *wides;
        weir_text *texts;
        weir_nested *nesteds;
    };
    bool *nulls; /* in an argument, NULL if no row is NULL */
} weir_column;

static inline weir_value weir_null(void)
{
    weir_value v = {{false}, true};
    return v;
}

#define WEIR_DEFINE_MAKER(name, T, member) \
    static inline weir_value name(T given) \
    {                                      \
        weir_value v = {{false}, false};   \
        v.member = given;                  \
        return v;                          \
    }
WEIR_DEFINE_MAKER(weir_boolean, bool, boolean)
WEIR_DEFINE_MAKER(weir_integer, int64_t, integer)
WEIR_DEFINE_MAKER(weir_real, double, real)
WEIR_DEFINE_MAKER(weir_decimal, weir_wide, wide)
#undef WEIR_DEFINE_MAKER

/* Borrows the bytes: those of an argument, of a constant, or from weir_alloc. */
static inline weir_value weir_view(const char *data, size_t size)
{
    weir_value v = {{false}, false};
    v.text.data = data;
    v.text.size = size;
    return v;
}

/* The parts of an ARRAY, and of a MAP or MULTISET. Those of a ROW are its fields, from 0. */
enum { WEIR_ELEMENT = 0, WEIR_KEY = 0, WEIR_VALUE = 1 };

/* One part of element `index`, which counts from 0 and is 0 for a ROW. */
WEIR_FUNCTION_API weir_value weir_nested_get(weir_nested from, int part, uint32_t index);

/* ---- Within a call. What these give lasts until weir is done with the result ---- */

typedef struct weir_call weir_call;

/* Uninitialised, and aligned for any type. */
WEIR_FUNCTION_API void *weir_alloc(weir_call *call, size_t size_bytes);

/* Text of its own. */
WEIR_FUNCTION_API weir_value weir_copy(weir_call *call, const char *data, size_t size);
WEIR_FUNCTION_API WEIR_FUNCTION_PRINTF weir_value weir_printf(weir_call *call, const char *format,
                                                              ...);

/* A value of the nested type that the function gives, with `count` elements that are all NULL. */
WEIR_FUNCTION_API weir_value weir_nested_new(weir_call *call, uint32_t count);

/* These fill a new nested value. The second puts another new one there, and returns it. */
WEIR_FUNCTION_API void weir_nested_set(weir_nested into, int part, uint32_t index,
                                       weir_value value);
WEIR_FUNCTION_API weir_value weir_nested_set_new(weir_call *call, weir_nested into, int part,
                                                 uint32_t index, uint32_t count);

/* Adds a row, which may then be reused. For a table function it is an array with a weir_value for
 * each column; for a stream's callback, a record. */
WEIR_FUNCTION_API void weir_emit(weir_call *call, const void *row);

/* For a table function: as weir_nested_new, for one of its columns. */
WEIR_FUNCTION_API weir_value weir_nested_new_column(weir_call *call, int column, uint32_t count);

/* Sets the row aside with this reason, and returns NULL. In an aggregate, fails the job. */
WEIR_FUNCTION_API WEIR_FUNCTION_PRINTF weir_value weir_fail(weir_call *call, const char *format,
                                                            ...);

/* The same for one row of a batch. */
WEIR_FUNCTION_API __attribute__((format(printf, 3, 4))) void
weir_fail_row(weir_call *call, uint32_t row, const char *format, ...);

/* For a scalar or table function: this thread's own `local_bytes`, which start out zeroed. They are
 * for caches; no checkpoint holds them. */
WEIR_FUNCTION_API void *weir_local(weir_call *call);

/* ---- Functions ---- */

/* It has `scalar`, `batch`, `table`, or `add` and `result`. */
typedef struct weir_function {
    int version;       /* WEIR_FUNCTION_VERSION */
    const char *takes; /* SQL types, as in "STRING, ARRAY<INT>" */
    const char *gives; /* one SQL type; a table function's columns are the fields of a ROW */

    /* Without this, a row that has a NULL argument never reaches the function: its result is NULL,
     * it makes no rows, or it is not added. */
    bool takes_nulls;
    /* Whether equal arguments may give another result. If not, constants are folded in planning. */
    bool is_volatile;

    weir_value (*scalar)(weir_call *call, const weir_value *args);

    /* The fast form of `scalar`. For each i below `count`, it reads row rows[i] of the arguments
     * and sets that row of `out`, whose `nulls` begin false. Other rows hold no value. */
    void (*batch)(weir_call *call, const weir_column *args, const uint32_t *rows, uint32_t count,
                  const weir_column *out);

    void (*table)(weir_call *call, const weir_value *args);

    /* An aggregate's state is `state_bytes` that start out zeroed, and are aligned to 8.
     *
     * With `merge`, weir keeps states. It moves and saves them as they are, so they hold no
     * pointer, and the result must not depend on the order of the rows. Without `merge`, or without
     * `retract` where rows are taken back, weir keeps a group's rows instead, and for each result
     * adds them to a new state in the order of the input. Only a function with no `merge` may point
     * from its state to arguments and to weir_alloc's memory. */
    size_t state_bytes;
    void (*add)(weir_call *call, void *state, const weir_value *args);
    void (*retract)(weir_call *call, void *state, const weir_value *args);
    void (*merge)(weir_call *call, void *state, const void *other);
    weir_value (*result)(weir_call *call, const void *state);

    size_t local_bytes;
    void (*release_local)(void *local);

    /* The same function for other types, which is tried if the arguments do not fit this one. */
    const struct weir_function *overload;
} weir_function;

/* Defines the symbol that CREATE FUNCTION names. */
#define WEIR_FUNCTION(symbol, ...)                                         \
    WEIR_FUNCTION_LINKAGE WEIR_FUNCTION_API const weir_function symbol = { \
        .version = WEIR_FUNCTION_VERSION, __VA_ARGS__}

#ifdef __cplusplus
}
#endif

#endif
