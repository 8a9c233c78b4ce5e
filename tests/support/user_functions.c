/* Functions that reach the corners of weir_function.h, for test_user_functions.py. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weir_function.h>

static weir_value same(weir_call *call, const weir_value *args)
{
    (void)call;
    return args[0];
}

#define SAME(symbol, from, to) WEIR_FUNCTION(symbol, .takes = (from), .gives = (to), .scalar = same)
SAME(narrowed, "BIGINT", "TINYINT");
SAME(as_text, "BYTES", "STRING");
SAME(as_date, "BIGINT", "DATE");
SAME(as_float, "DOUBLE", "FLOAT");
SAME(shortened, "DECIMAL(10, 2)", "DECIMAL(3, 2)");
SAME(same_row, "ROW<m MAP<STRING, ARRAY<INT>>, t TIMESTAMP(9)>",
     "ROW<m MAP<STRING, ARRAY<INT>>, t TIMESTAMP(9)>");
SAME(bad_type, "STRNG", "INT");

static weir_value describe_text(weir_call *call, const weir_value *args)
{
    if (args[0].is_null) return weir_copy(call, "none", 4);
    return weir_printf(call, "text %.*s", (int)args[0].text.size, args[0].text.data);
}

static weir_value describe_number(weir_call *call, const weir_value *args)
{
    return weir_printf(call, "number %g", args[0].real);
}

WEIR_FUNCTION(of_number, .takes = "DOUBLE", .gives = "STRING", .scalar = describe_number);
WEIR_FUNCTION(described, .takes = "STRING", .gives = "STRING", .takes_nulls = true,
              .scalar = describe_text, .overload = &of_number);

/* Element i is a row of i and an array of i NULLs, but for a last 7. */
static weir_value build_stairs(weir_call *call, const weir_value *args)
{
    weir_value all = weir_nested_new(call, (uint32_t)args[0].integer);
    for (uint32_t i = 0; i < all.nested.count; i++) {
        weir_nested row = weir_nested_set_new(call, all.nested, WEIR_ELEMENT, i, 1).nested;
        weir_nested_set(row, 0, 0, weir_integer(i));
        weir_nested_set(weir_nested_set_new(call, row, 1, 0, i).nested, WEIR_ELEMENT, i - 1,
                        weir_integer(7));
    }
    return all;
}

WEIR_FUNCTION(stairs, .takes = "INT", .gives = "ARRAY<ROW<n INT, a ARRAY<INT>>>",
              .scalar = build_stairs);

static weir_value sum_values(weir_call *call, const weir_value *args)
{
    (void)call;
    int64_t sum = 0;
    for (uint32_t i = 0; i < args[0].nested.count; i++) {
        weir_value v = weir_nested_get(args[0].nested, WEIR_VALUE, i);
        if (!v.is_null) sum += v.integer;
    }
    return weir_integer(sum);
}

WEIR_FUNCTION(map_sum, .takes = "MAP<STRING, BIGINT>", .gives = "BIGINT", .scalar = sum_values);

static void halve_all(weir_call *call, const weir_column *args, const uint32_t *rows,
                      uint32_t count, const weir_column *out)
{
    for (const uint32_t *row = rows; row < rows + count; row++) {
        int64_t given = args[0].integers[*row];
        if (given % 2)
            weir_fail_row(call, *row, "%d is odd", (int)given);
        else if (given)
            out->integers[*row] = given / 2;
        else
            out->nulls[*row] = true;
    }
}

WEIR_FUNCTION(halved, .takes = "BIGINT", .gives = "INT", .batch = halve_all);

/* It leaks, which the sanitizer reports, unless it is released. */
static weir_value count_calls(weir_call *call, const weir_value *args)
{
    (void)args;
    int64_t **count = weir_local(call);
    if (!*count) *count = calloc(1, sizeof **count);
    return *count ? weir_integer(++**count) : weir_null();
}

static void release_count(void *local)
{
    free(*(int64_t **)local);
}

WEIR_FUNCTION(calls, .gives = "BIGINT", .is_volatile = true, .scalar = count_calls,
              .local_bytes = sizeof(int64_t *), .release_local = release_count);

/* Blocks, as on a server, and says which thread it was. */
static weir_value nap(weir_call *call, const weir_value *args)
{
    (void)args;
    usleep(1000);
    return weir_integer((intptr_t)weir_local(call));
}

WEIR_FUNCTION(napper, .gives = "BIGINT", .is_volatile = true, .scalar = nap, .local_bytes = 1);

static void count_up(weir_call *call, const weir_value *args)
{
    for (int64_t i = 1; i <= llabs(args[0].integer); i++)
        weir_emit(call, (weir_value[]){weir_integer(i)});
    if (args[0].integer < 0) weir_fail(call, "it is negative");
}

WEIR_FUNCTION(series, .takes = "BIGINT", .gives = "BIGINT", .table = count_up);

static void emit_pair(weir_call *call, const weir_value *args)
{
    weir_value pair = weir_nested_new_column(call, 1, 2);
    weir_nested_set(pair.nested, WEIR_ELEMENT, 1, args[0]);
    weir_emit(call, (weir_value[]){weir_null(), pair});
}

WEIR_FUNCTION(paired, .takes = "STRING", .gives = "ROW<n INT, pair ARRAY<STRING>>",
              .table = emit_pair);

/* With no merge: the order matters, and the state points elsewhere. */
static void append(weir_call *call, void *state, const weir_value *args)
{
    weir_text *so_far = state;
    weir_text added = args[0].is_null ? (weir_text){"?", 1} : args[0].text;
    if (added.size && added.data[0] == '!') weir_fail(call, "too loud");
    *so_far = weir_printf(call, "%.*s%.*s", (int)so_far->size, so_far->size ? so_far->data : "",
                          (int)added.size, added.data)
                  .text;
}

static weir_value appended(weir_call *call, const void *state)
{
    (void)call;
    const weir_text *all = state;
    return weir_view(all->data, all->size);
}

WEIR_FUNCTION(chained, .takes = "STRING", .gives = "STRING", .takes_nulls = true,
              .state_bytes = sizeof(weir_text), .add = append, .result = appended);

/* With merge but no retract, and a result that points into the state. */
enum { LETTER_COUNT = 26 };

static void add_initial(weir_call *call, void *state, const weir_value *args)
{
    char letter = args[0].text.data[0];
    if (letter < 'a' || letter > 'z')
        weir_fail(call, "'%c' is no letter", letter);
    else
        ((char *)state)[letter - 'a'] = letter;
}

static void merge_initials(weir_call *call, void *state, const void *other)
{
    (void)call;
    for (int i = 0; i < LETTER_COUNT; i++)
        ((unsigned char *)state)[i] |= ((const unsigned char *)other)[i];
}

static weir_value last_initial(weir_call *call, const void *state)
{
    (void)call;
    for (const char *at = (const char *)state + LETTER_COUNT; at-- > (const char *)state;)
        if (*at) return weir_view(at, 1);
    return weir_null();
}

WEIR_FUNCTION(highest, .takes = "STRING", .gives = "STRING", .state_bytes = LETTER_COUNT,
              .add = add_initial, .merge = merge_initials, .result = last_initial);

WEIR_FUNCTION(two_kinds, .gives = "INT", .scalar = same, .table = count_up);
WEIR_FUNCTION(no_state, .gives = "INT", .add = append, .result = appended);
WEIR_FUNCTION_API const weir_function from_the_future = {.version = WEIR_FUNCTION_VERSION + 1};
