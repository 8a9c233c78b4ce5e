/* What every unit test includes: cmocka, an arena that lasts one test, and seeded randomness. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* weir has its own; tests use fail_msg */
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

#include "base/arena.h"

/* Lists a test whose `*state` is an arena with no limit. It fails if counted memory is left. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, test_arena_new, test_arena_free)

int test_arena_new(void **state);
int test_arena_free(void **state);

/* The next number in [0, bound) of the sequence that `*seed` began. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

#define assert_str_equal(actual, expected) assert_str_equal_at(actual, expected, __FILE__, __LINE__)

void assert_str_equal_at(str actual, const char *expected, const char *file, int line);
