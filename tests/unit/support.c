/* Fixtures for the unit tests. */
#include "support.h"

#include <stdlib.h>

typedef struct fixture {
    arena arena;
    memory budget;
} fixture;

int test_arena_new(void **state)
{
    fixture *made = calloc(1, sizeof *made);
    if (!made) return -1;
    made->arena.budget = &made->budget;
    *state = made;
    return 0;
}

int test_arena_free(void **state)
{
    fixture *used = *state;
    arena_deinit(&used->arena);
    size_t leaked_bytes = used->budget.used_bytes;
    free(used);
    assert_int_equal(leaked_bytes, 0);
    return 0;
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (bits ^ bits >> 32) % bound;
}

void assert_str_equal_at(str actual, const char *expected, const char *file, int line)
{
    if (str_equal(actual, str_of(expected))) return;
    print_error("\"%.*s\" is not \"%s\"\n", STR_ARG(actual), expected);
    _fail(file, line);
}
