/* Checks the evaluator against a model that works out one row at a time, and checks the plan-time
 * side of expressions. */
#include "support.h"

#include "expr/convert.h"

#define COLUMNS 3

typedef struct bench {
    expr_env env;
    evaluator *ev;
    uint64_t seed;
    column columns[COLUMNS];
    batch input;
} bench;

static void free_evaluator(void *ev)
{
    evaluator_free(ev);
}

static bench *new_bench(arena *a)
{
    bench *b = ARENA_NEW(a, bench, 1);
    b->env.arena = a;
    b->ev = evaluator_new(a->budget);
    arena_defer(a, free_evaluator, b->ev);
    b->ev->arena = a;
    b->input = (batch){.columns = b->columns, .column_count = COLUMNS};
    return b;
}

static const expr *call_of(bench *b, const char *name, const expr *const *args, int count)
{
    const expr *made = NULL;
    weir_error err;
    if (expr_call(&b->env, name, args, count, &made, &err) != WEIR_OK) fail_msg("%s", err.message);
    return made;
}

#define ARGS(...) (const expr *[]){__VA_ARGS__}, COUNT_OF(((const expr *[]){__VA_ARGS__}))
#define CALL(b, name, ...) call_of(b, name, ARGS(__VA_ARGS__))

static const expr *number(bench *b, int64_t n)
{
    return expr_literal(b->env.arena, type_simple(TYPE_INT), (value){.as_int = n});
}

static const expr *text(bench *b, str content)
{
    return expr_literal(b->env.arena, type_simple(TYPE_STRING), (value){.as_text = content});
}

static const expr *int_column(bench *b, int index)
{
    return expr_column(b->env.arena, index, type_simple(TYPE_INT));
}

/* ---- The model. A tree is made once, together with its outcome for every row. ---- */

typedef struct outcome {
    int64_t number; /* or 0 and 1 */
    bool is_null, fails;
} outcome;

typedef struct tree {
    const expr *expr;
    outcome *rows;
} tree;

static bool is(outcome o, bool truth)
{
    return !o.is_null && o.number == truth;
}

static outcome after(outcome first, outcome then)
{
    then.fails |= first.fails;
    return then;
}

static outcome model(const char *name, outcome x, outcome y, outcome z)
{
    outcome unknown = {.is_null = true, .fails = x.fails || y.fails};
    if (!strcmp(name, "CASE")) return after(x, is(x, true) ? y : z);
    if (!strcmp(name, "COALESCE")) return !x.is_null ? x : after(x, !y.is_null ? y : after(y, z));
    if (!strcmp(name, "IS NULL")) return (outcome){x.is_null, false, x.fails};
    if (!strcmp(name, "IS TRUE")) return (outcome){is(x, true), false, x.fails};
    if (!strcmp(name, "NOT")) return (outcome){!x.number, x.is_null, x.fails};
    if (!strcmp(name, "NULLIF"))
        return !x.is_null && !y.is_null && x.number == y.number ? unknown : after(y, x);
    if (!strcmp(name, "AND") || !strcmp(name, "OR")) {
        bool decisive = name[0] == 'O';
        return is(x, decisive) ? x : x.is_null && !is(y, decisive) ? unknown : after(x, y);
    }
    if (x.is_null || y.is_null || unknown.fails) return unknown;
    int64_t a = x.number, b = y.number, result;
    switch (name[0]) {
    case '+': result = a + b; break;
    case '-': result = a - b; break;
    case '*': result = a * b; break;
    case '/': result = b ? a / b : INT64_MAX; break;
    case '%': result = b ? a % b : INT64_MAX; break;
    case 'G': result = MAX(a, b); break;
    case '<': result = a < b; break;
    default: result = a == b; break;
    }
    return (outcome){result, false, result != (int32_t)result};
}

static value random_int(bench *b)
{
    static const int64_t NUMBERS[] = {0, 0, 1, 1, -1, 2, 3, -7, 65536, INT32_MAX, INT32_MIN};
    uint64_t pick = random_below(&b->seed, COUNT_OF(NUMBERS) + 2);
    return pick < COUNT_OF(NUMBERS) ? (value){.as_int = NUMBERS[pick]} : NULL_VALUE;
}

static tree random_leaf(bench *b)
{
    int index = (int)random_below(&b->seed, COLUMNS + 1);
    value constant = random_int(b);
    tree made = {index < COLUMNS ? int_column(b, index)
                                 : expr_literal(b->env.arena, type_simple(TYPE_INT), constant),
                 ARENA_ARRAY(b->env.arena, outcome, b->input.size)};
    for (uint32_t row = 0; row < b->input.size; row++) {
        value v = index < COLUMNS ? column_get(&b->columns[index], row) : constant;
        made.rows[row] = (outcome){v.as_int, v.is_null, false};
    }
    return made;
}

/* A condition that is only asked whether it is true (kind 'w') may skip more than the model does:
 * the rest of an AND after a NULL. So such an AND gets a first operand (kind 'k') that is known. */
static tree random_tree(bench *b, char kind, int depth)
{
    static const struct {
        const char *name, *gives, *takes;
    } FORMS[] = {
        {"+", "i", "ii"},        {"-", "i", "ii"},         {"*", "i", "ii"},
        {"/", "i", "ii"},        {"%", "i", "ii"},         {"GREATEST", "i", "ii"},
        {"NULLIF", "i", "ii"},   {"COALESCE", "i", "iii"}, {"CASE", "i", "wii"},
        {"<", "bw", "ii"},       {"=", "bw", "ii"},        {"IS NULL", "bwk", "i"},
        {"IS TRUE", "bwk", "b"}, {"NOT", "bw", "b"},       {"AND", "b", "bb"},
        {"AND", "w", "kw"},      {"OR", "b", "bb"},        {"OR", "w", "ww"},
        {"CASE", "bw", "wbb"},
    };
    if (kind == 'i' && (depth <= 0 || random_below(&b->seed, 3) == 0)) return random_leaf(b);
    size_t pick;
    do pick = random_below(&b->seed, COUNT_OF(FORMS));
    while (!strchr(FORMS[pick].gives, kind) || (depth <= 0 && FORMS[pick].takes[0] != 'i'));

    int count = (int)strlen(FORMS[pick].takes);
    tree parts[3] = {random_tree(b, FORMS[pick].takes[0], depth - 1)};
    for (int i = 1; i < 3; i++)
        parts[i] = i < count ? random_tree(b, FORMS[pick].takes[i], depth - 1) : parts[0];
    tree made = {call_of(b, FORMS[pick].name,
                         (const expr *[]){parts[0].expr, parts[1].expr, parts[2].expr}, count),
                 ARENA_ARRAY(b->env.arena, outcome, b->input.size)};
    assert(parts[0].rows && parts[1].rows && parts[2].rows);
    for (uint32_t row = 0; row < b->input.size; row++)
        made.rows[row] =
            model(FORMS[pick].name, parts[0].rows[row], parts[1].rows[row], parts[2].rows[row]);
    return made;
}

/* Fills the batch, in which the first column has no NULLs, and selects some of its rows. */
static selection random_input(bench *b)
{
    arena *a = b->env.arena;
    uint32_t size =
        random_below(&b->seed, 50) ? (uint32_t)random_below(&b->seed, 40) : BATCH_MAX_ROWS;
    for (int i = 0; i < COLUMNS; i++) {
        b->columns[i] = column_new_nullable(a, type_simple(TYPE_INT), size);
        for (uint32_t row = 0; row < size; row++) column_set(&b->columns[i], row, random_int(b));
    }
    b->columns[0].nulls = NULL;
    b->input.size = size;
    uint32_t *rows = ARENA_ARRAY(a, uint32_t, size), count = 0;
    uint64_t density = 1 + random_below(&b->seed, 4);
    for (uint32_t row = 0; row < size; row++)
        if (random_below(&b->seed, 4) < density) rows[count++] = row;
    evaluator_clear_failures(b->ev);
    return (selection){rows, count};
}

static void assert_failures(const bench *b, tree t, selection rows)
{
    uint32_t count = 0;
    FOR_EACH_ROW (row, rows) {
        assert_int_equal(b->ev->failed[row], t.rows[row].fails);
        count += t.rows[row].fails;
    }
    assert_int_equal(b->ev->failure_count, count);
}

static void values_match_the_model(void **state)
{
    bench *b = new_bench(*state);
    for (int round = 0; round < 2000; round++) {
        selection rows = random_input(b);
        tree t = random_tree(b, round % 2 ? 'i' : 'b', 3);
        column got = expr_eval(b->ev, t.expr, &b->input, rows);
        assert_failures(b, t, rows);
        FOR_EACH_ROW (row, rows) {
            if (t.rows[row].fails) continue;
            value v = column_get(&got, row);
            assert_int_equal(v.is_null, t.rows[row].is_null);
            if (!v.is_null) assert_int_equal(round % 2 ? v.as_int : v.as_bool, t.rows[row].number);
        }
    }
}

static void selections_match_the_model(void **state)
{
    bench *b = new_bench(*state);
    for (int round = 0; round < 2000; round++) {
        selection rows = random_input(b);
        tree t = random_tree(b, 'w', 3);
        selection kept = expr_select(b->ev, t.expr, &b->input, rows);
        assert_failures(b, t, rows);
        uint32_t count = 0;
        FOR_EACH_ROW (row, rows) {
            if (t.rows[row].fails || !is(t.rows[row], true)) continue;
            assert_true(count < kept.count);
            assert_int_equal(kept.rows[count++], row);
        }
        assert_int_equal(kept.count, count);
    }
}

/* ---- Particular kernels ---- */

static void text_equals_a_literal_of_any_size(void **state)
{
    bench *b = new_bench(*state);
    arena *a = *state;
    const str letters = STR("abcdefghijklmnopqrst");
    b->columns[0] = column_new(a, type_simple(TYPE_STRING), BATCH_MAX_ROWS);
    str *texts = b->columns[0].texts;
    /* Each start of the letters, as it is and with each one letter changed. */
    texts[b->input.size++] = (str){NULL, 0};
    for (size_t size = 0; size <= letters.size; size++) {
        for (size_t changed = 0; changed <= size; changed++) {
            char *copy = arena_copy(a, letters.data, letters.size);
            if (changed < size) copy[changed] = '?';
            texts[b->input.size++] = (str){copy, size};
        }
    }
    const expr *tested = expr_column(a, 0, b->columns[0].type);
    selection rows = selection_all(b->input.size);
    for (size_t size = 0; size <= letters.size; size++) {
        str wanted = str_slice(letters, 0, size);
        const expr *literal = text(b, wanted), *other = text(b, STR("-"));
        column equal = expr_eval(b->ev, CALL(b, "=", literal, tested), &b->input, rows);
        column unequal = expr_eval(b->ev, CALL(b, "<>", tested, literal), &b->input, rows);
        column in =
            expr_eval(b->ev, CALL(b, "IN", tested, other, other, other, literal), &b->input, rows);
        FOR_EACH_ROW (row, rows) {
            assert_int_equal(equal.bools[row], str_equal(texts[row], wanted));
            assert_int_equal(unequal.bools[row], !equal.bools[row]);
            assert_int_equal(in.bools[row], equal.bools[row]);
        }
    }
}

static void a_long_list_takes_little_memory(void **state)
{
    enum { CANDIDATES = 100000 };
    bench *b = new_bench(*state);
    arena *a = *state;
    const expr **args = ARENA_ARRAY(a, const expr *, CANDIDATES + 1);
    args[0] = int_column(b, 0);
    for (int i = 1; i <= CANDIDATES; i++) args[i] = number(b, 3 * i);
    b->input.size = BATCH_MAX_ROWS;
    b->columns[0] = column_new(a, type_simple(TYPE_INT), BATCH_MAX_ROWS);
    for (int row = 0; row < BATCH_MAX_ROWS; row++) b->columns[0].ints[row] = row;
    selection kept = expr_select(b->ev, call_of(b, "IN", args, CANDIDATES + 1), &b->input,
                                 selection_all(BATCH_MAX_ROWS));
    assert_int_equal(kept.count, (BATCH_MAX_ROWS - 1) / 3);
    assert_true(a->budget->used_bytes < (size_t)CANDIDATES * 400);
}

static void literal_columns_stay_apart(void **state)
{
    enum { LITERALS = 600 }; /* more than an evaluator keeps */
    bench *b = new_bench(*state);
    b->input.size = BATCH_MAX_ROWS;
    column got[LITERALS];
    for (int i = 0; i < LITERALS; i++)
        got[i] = expr_eval(b->ev, number(b, i), &b->input, selection_all(BATCH_MAX_ROWS));
    for (int i = 0; i < LITERALS; i++) assert_int_equal(got[i].ints[BATCH_MAX_ROWS - 1], i);
}

static const type *random_number_type(bench *b)
{
    type_kind kind = TYPE_TINYINT + random_below(&b->seed, 10);
    if (kind != TYPE_DECIMAL && kind <= TYPE_DOUBLE) return type_simple(kind);
    int precision = 1 + (int)random_below(&b->seed, DECIMAL_MAX_PRECISION);
    return type_decimal(b->env.arena, precision,
                        (int)random_below(&b->seed, (uint64_t)precision + 1));
}

static const expr *try_cast(bench *b, const expr *from, const type *to)
{
    weir_error err;
    assert_int_equal(expr_cast(&b->env, from, to, CAST_TRY, &from, &err), WEIR_OK);
    return from;
}

static void quick_casts_match_the_general_ones(void **state)
{
    bench *b = new_bench(*state);
    arena *a = *state;
    for (int round = 0; round < 20000; round++) {
        const char *digits = arena_printf(a, "%s", round % 2 ? "-" : "");
        for (uint64_t left = 1 + random_below(&b->seed, 21); left; left--)
            digits = arena_printf(a, "%s%c%s", digits, "0459991"[random_below(&b->seed, 7)],
                                  strchr(digits, '.') || random_below(&b->seed, 6) ? "" : ".");
        const expr *from = try_cast(b, text(b, str_of(digits)), random_number_type(b));
        const type *to = random_number_type(b);
        const conversion *how = conversion_new(&b->env, from->type, to);
        value expected = from->literal;
        if (!expected.is_null && how->convert &&
            !how->convert(NULL, how, &from->literal, &expected))
            expected = NULL_VALUE;
        if (!expr_equal(try_cast(b, from, to), expr_literal(a, to, expected)))
            fail_msg("%s from %s to %s", digits, type_name(a, from->type), type_name(a, to));
    }
}

/* ---- Plan time ---- */

static void constants_fold_unless_they_fail(void **state)
{
    bench *b = new_bench(*state);
    assert_true(expr_equal(CALL(b, "*", number(b, 6), number(b, 7)), number(b, 42)));
    assert_false(expr_is_deterministic(CALL(b, "RAND_INTEGER", number(b, 6))));
    const expr *failing = CALL(b, "/", number(b, 1), number(b, 0));
    b->input.size = 1;
    expr_eval(b->ev, CALL(b, "COALESCE", number(b, 5), failing), &b->input, selection_all(1));
    assert_int_equal(b->ev->failure_count, 0);
    expr_eval(b->ev, CALL(b, "%", failing, number(b, 0)), &b->input, selection_all(1));
    assert_int_equal(b->ev->failure_count, 1);
    assert_string_equal(b->ev->failures[0].message, "division by zero in 1 / 0");
}

static void a_substituted_tree_is_written_as_sql(void **state)
{
    bench *b = new_bench(*state);
    const type *t = type_simple(TYPE_INT),
               *input = type_row(*state, (field[]){{"x", t}, {"y", t}}, 2);
    const expr *x = int_column(b, 0), *y = int_column(b, 1);
    const expr *listed =
        CALL(b, "IN", CALL(b, "*", x, y), number(b, 1), number(b, 2), number(b, 3), number(b, 4));
    const expr *chosen =
        CALL(b, "CASE", CALL(b, "NOT", listed), text(b, STR("it's")), text(b, STR("")));
    const expr *changed =
        expr_substitute(*state, chosen, (const expr *[]){CALL(b, "-", y, number(b, 1)), y});
    buffer sql = {.budget = b->env.arena->budget};
    expr_write(&sql, changed, input);
    assert_str_equal(buffer_str(&sql),
                     "CASE WHEN NOT ((y - 1) * y IN (1, 2, 3, 4)) THEN 'it''s' ELSE '' END");
    buffer_deinit(&sql);
    bool used[2] = {false, false};
    expr_mark_columns(changed, used);
    assert_true(!used[0] && used[1] && !expr_equal(chosen, changed));
}

static void refusals_say_what_would_do(void **state)
{
    bench *b = new_bench(*state);
    const expr *made;
    weir_error err;
    assert_int_equal(expr_call(&b->env, "coalese", ARGS(number(b, 1)), &made, &err), WEIR_INVALID);
    assert_string_equal(err.message, "unknown function 'coalese'");
    assert_int_equal(expr_call(&b->env, "round", ARGS(text(b, STR("1"))), &made, &err),
                     WEIR_INVALID);
    assert_string_equal(err.message, "ROUND cannot take (STRING); it takes (number [, integer])");
    assert_int_equal(
        expr_cast(&b->env, number(b, 1), type_simple(TYPE_SMALLINT), CAST_ASSIGN, &made, &err),
        WEIR_INVALID);
    assert_string_equal(err.message, "INT does not become SMALLINT without a CAST");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_match_the_model),
        ARENA_TEST(selections_match_the_model),
        ARENA_TEST(text_equals_a_literal_of_any_size),
        ARENA_TEST(a_long_list_takes_little_memory),
        ARENA_TEST(literal_columns_stay_apart),
        ARENA_TEST(quick_casts_match_the_general_ones),
        ARENA_TEST(constants_fold_unless_they_fail),
        ARENA_TEST(a_substituted_tree_is_written_as_sql),
        ARENA_TEST(refusals_say_what_would_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
