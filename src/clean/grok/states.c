/* Builds states on demand, within a fixed amount of memory. */
#include "clean/grok/states.h"

#include <stdlib.h>
#include <xxhash.h>

#define MAX_STATE_BYTES (3 * MIB)
#define BUCKET_COUNT 1024
/* States that fill up in fewer runs cost more to build than they save, so the rest go to PCRE2. */
#define LEAST_RUNS_PER_FILL 20000
/* A state that loops on fewer of the ASCII characters is left too soon to gain by skipping. */
#define LEAST_SKIPPED_CHARACTERS 80

#define SLOT_PENDING UINT16_MAX
#define NO_TAGS (-1)

/* A way not yet followed, and the last of the tags that were passed on the way to it. */
typedef struct branch {
    uint16_t step;
    int last_tag;
} branch;

typedef struct state_builder {
    arena states;
    state *buckets[BUCKET_COUNT];
    state *unbuilt, *unsure;
    uint64_t resting_runs;
    size_t thread_words; /* a step, then its slots */

    buffer key; /* the one being made */
    uint32_t round;
    uint32_t *visited, *listed; /* by step: the last round in which it was followed, or added */
    branch *branches;
    int *tag_before; /* by STEP_TAG: the one that was passed before it */
} builder;

static state_key *key_in(const builder *b)
{
    return BUFFER_ITEMS(&b->key, state_key);
}

static size_t key_size(const builder *b, const state_key *key)
{
    return sizeof *key + key->thread_count * b->thread_words * sizeof(uint16_t);
}

static bool key_is_of(const builder *b, const state *s)
{
    return key_size(b, s->key) == b->key.size && memcmp(s->key, b->key.data, b->key.size) == 0;
}

/* ---- Moving the threads on by one symbol ---- */

static void begin_key(builder *b)
{
    b->key.size = 0;
    *BUFFER_PUSH(&b->key, state_key) = (state_key){0};
    b->round++;
}

/* `slots` is NULL for a thread that has passed no tag. */
static void add_thread(automaton *a, uint16_t step, const uint16_t *slots, int last_tag)
{
    builder *b = a->builder;
    if (b->listed[step] == b->round) return;
    b->listed[step] = b->round;
    uint16_t *thread = buffer_extend(&b->key, b->thread_words * sizeof *thread);
    thread[0] = step;
    for (int tag = 0; tag < a->program->tag_count; tag++)
        thread[1 + tag] = slots ? slots[tag] : SLOT_NO_POSITION;
    for (; last_tag != NO_TAGS; last_tag = b->tag_before[last_tag])
        thread[1 + a->program->steps[last_tag].operand] = SLOT_PENDING;
    key_in(b)->thread_count++;
}

static void reach_part(const program *p, state_key *key, uint16_t part)
{
    /* Of equal parts that are reached at once, the one that is tried first stands. */
    if (p->part_ranks[part] < p->part_ranks[key->part] + (key->slot == FIRST_SLOT)) return;
    key->part = part;
    key->slot = FIRST_SLOT;
}

/* Adds all that a thread becomes on taking the symbol. False if it has matched, or cannot tell, so
 * that the threads after it would never be tried. */
static bool advance(automaton *a, uint16_t first, const uint16_t *slots, int behind, int symbol)
{
    const program *p = a->program;
    builder *b = a->builder;
    b->branches[0] = (branch){first, NO_TAGS};
    for (int count = 1; count > 0;) {
        branch way = b->branches[--count];
        if (b->visited[way.step] == b->round) continue;
        b->visited[way.step] = b->round;
        const program_step *step = &p->steps[way.step];
        membership has = step->set
                             ? program_test(p, step, step->kind == STEP_BEHIND ? behind : symbol)
                             : MEMBER_YES;
        if (step->kind == STEP_UNSURE || (has == MEMBER_MAYBE && p->purpose == PURPOSE_CAPTURE)) {
            add_thread(a, UNSURE_STEP, NULL, NO_TAGS);
            return false;
        }
        if (has == (step->is_negated ? MEMBER_YES : MEMBER_NO)) continue;
        switch (step->kind) {
        case STEP_MATCH: add_thread(a, MATCH_STEP, slots, way.last_tag); return false;
        case STEP_TAKE: add_thread(a, step->next, slots, way.last_tag); continue;
        case STEP_FORK: b->branches[count++] = (branch){step->operand, way.last_tag}; break;
        case STEP_PART: reach_part(p, key_in(b), step->operand); break;
        case STEP_TAG:
            b->tag_before[way.step] = way.last_tag;
            way.last_tag = way.step;
            break;
        default: break;
        }
        b->branches[count++] = (branch){step->next, way.last_tag};
    }
    return true;
}

/* Gives the tags that were just passed the first slot that is free. */
static void choose_slot(builder *b)
{
    state_key *key = key_in(b);
    size_t count = key->thread_count * b->thread_words;
    bool is_taken[SLOT_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        if (i % b->thread_words && key->threads[i] != SLOT_PENDING)
            is_taken[key->threads[i]] = true;
    uint16_t slot = FIRST_SLOT;
    while (is_taken[slot]) slot++;
    for (size_t i = 0; i < count; i++)
        if (key->threads[i] == SLOT_PENDING) key->threads[i] = key->slot = slot;
}

static int compare_steps(const void *left, const void *right)
{
    return *(const uint16_t *)left - *(const uint16_t *)right;
}

static void end_key(automaton *a, int symbol)
{
    const program *p = a->program;
    builder *b = a->builder;
    state_key *key = key_in(b);
    bool is_search = p->purpose == PURPOSE_SEARCH,
         looks_behind = is_search && p->steps[p->start].looks_behind;
    for (size_t i = 0; i < key->thread_count; i++)
        looks_behind |= p->steps[key->threads[i * b->thread_words]].looks_behind;
    key->behind = looks_behind ? p->as_behind[symbol] : SYMBOL_EDGE;
    if (p->purpose == PURPOSE_CAPTURE)
        choose_slot(b);
    else /* the order is of no account, and a match comes first */
        qsort(key->threads, key->thread_count, sizeof *key->threads, compare_steps);
    if (is_search && !key->thread_count) key->slot = FIRST_SLOT;
}

static void make_next_key(automaton *a, const state_key *from, int symbol)
{
    builder *b = a->builder;
    if (symbol == SYMBOL_CONTINUATION) {
        b->key.size = 0;
        buffer_append(&b->key, from, key_size(b, from));
        key_in(b)->slot = SLOT_UNUSED;
        return;
    }
    begin_key(b);
    key_in(b)->part = from->part;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < from->thread_count; i++) {
        const uint16_t *thread = &from->threads[i * b->thread_words];
        goes_on = advance(a, thread[0], thread + 1, from->behind, symbol);
    }
    if (a->program->purpose == PURPOSE_SEARCH)
        advance(a, a->program->start, NULL, from->behind, symbol);
    key_in(b)->is_over = symbol == SYMBOL_EDGE;
    end_key(a, symbol);
}

/* ---- The table ---- */

static state_action action_of(const program *p, const state_key *key)
{
    if (!key->thread_count)
        return p->purpose != PURPOSE_SEARCH || key->is_over ? ACTION_NONE : ACTION_GO_ON;
    return key->threads[0] == MATCH_STEP    ? ACTION_FOUND
           : key->threads[0] == UNSURE_STEP ? ACTION_UNSURE
                                            : ACTION_GO_ON;
}

static void forget_states(automaton *a)
{
    builder *b = a->builder;
    b->resting_runs = LEAST_RUNS_PER_FILL - MIN(a->run_count, LEAST_RUNS_PER_FILL);
    a->run_count = 0;
    for (int i = 0; i < LANE_COUNT; i++) a->lanes[i].last = NULL;
    arena_deinit(&b->states);
    memset(b->buckets, 0, sizeof b->buckets);
    memset(a->starts, 0, sizeof a->starts);
}

/* Every symbol leads to `after`, or back to the state itself if that is NULL. */
static state *state_new(arena *a, const program *p, const state *head, state *after)
{
    int symbol_count = p ? p->symbol_count : 0;
    state *s =
        memcpy(arena_alloc(a, sizeof *s + (size_t)symbol_count * sizeof(state *)), head, sizeof *s);
    for (int symbol = 0; symbol < symbol_count; symbol++) s->after[symbol] = after ? after : s;
    return s;
}

/* The state that has the key just made, or NULL if there is no room for it. */
static state *find_state(automaton *a)
{
    builder *b = a->builder;
    state **bucket = &b->buckets[XXH3_64bits(b->key.data, b->key.size) % BUCKET_COUNT];
    for (state *s = *bucket; s; s = s->next_in_bucket)
        if (key_is_of(b, s)) return s;
    const state_key *key = key_in(b);
    if (b->states.held_bytes > MAX_STATE_BYTES || key->slot == SLOT_COUNT) {
        forget_states(a);
        return NULL;
    }
    state made = {arena_copy(&b->states, key, b->key.size), *bucket, .slot = key->slot,
                  .action = (uint16_t)action_of(a->program, key)};
    state *after = b->unbuilt;
    if (made.action != ACTION_GO_ON)
        after = state_new(&b->states, a->program, &(state){made.key, .action = made.action}, NULL);
    return *bucket = state_new(&b->states, a->program, &made, after);
}

/* The range of a stop_set starts at 0, or at the bytes outside ASCII, and takes in as few more as
 * leave STOP_BYTES to be listed. */
static void examine_loop(automaton *a, state *s)
{
    const program *p = a->program;
    builder *b = a->builder;
    s->is_loop_examined = true;
    bool loops[MAX_SYMBOLS] = {0};
    for (int symbol = SYMBOL_CONTINUATION; symbol < p->symbol_count; symbol++) {
        make_next_key(a, s->key, symbol);
        loops[symbol] = key_is_of(b, s);
        if (loops[symbol]) s->after[symbol] = s;
    }
    signed char listed[STOP_BYTES];
    int count = 0, range_end = 0x80;
    for (; range_end > 0; range_end--) {
        if (loops[p->symbols[range_end - 1]]) continue;
        if (count == STOP_BYTES) break;
        listed[count++] = (signed char)(range_end - 1);
    }
    if (0x80 - range_end - count < LEAST_SKIPPED_CHARACTERS) return;

    stop_set *stops = ARENA_NEW(&b->states, stop_set, 1);
    /* No byte of UTF-8 is 0xFF. */
    for (int i = 0; i < STOP_BYTES; i++)
        stops->listed[i] += (signed char)(i < count ? listed[i] : -1);
    stops->shift += (signed char)(loops[SYMBOL_WIDE] ? INT8_MIN : 0);
    stops->limit = stops->shift + (signed char)range_end;
    s->stops = stops;
    s->action = ACTION_SKIP;
}

state *state_build_next(automaton *a, state *from, int symbol)
{
    make_next_key(a, from->key, symbol);
    state *next = find_state(a);
    if (!next) return a->builder->unsure;
    if (next == from && symbol != SYMBOL_CONTINUATION && !from->is_loop_examined)
        examine_loop(a, from);
    return from->after[symbol] = next;
}

state *state_build_start(automaton *a, int symbol_before)
{
    if (!a->program) return a->builder->unsure;
    if (a->builder->resting_runs) {
        a->builder->resting_runs--;
        a->run_count = 0;
        return a->builder->unsure;
    }
    begin_key(a->builder);
    if (a->program->purpose != PURPOSE_SEARCH) add_thread(a, a->program->start, NULL, NO_TAGS);
    end_key(a, symbol_before);
    state *start = find_state(a);
    return start ? a->starts[symbol_before] = start : a->builder->unsure;
}

static void release(void *object)
{
    builder *b = object;
    arena_deinit(&b->states);
    buffer_deinit(&b->key);
}

automaton *automaton_new(arena *owner, const program *p)
{
    automaton *a = ARENA_NEW(owner, automaton, 1);
    builder *b = a->builder = ARENA_NEW(owner, builder, 1);
    a->program = p;
    a->simd = simd_best_level();
    a->positions[SLOT_NO_POSITION] = NO_POSITION;
    b->states.budget = b->key.budget = owner->budget;
    arena_defer(owner, release, b);
    b->unbuilt = state_new(owner, p, &(state){.action = ACTION_BUILD}, NULL);
    b->unsure = state_new(owner, p, &(state){.action = ACTION_UNSURE}, NULL);
    if (!p) return a;
    for (int i = 0; i < LANE_COUNT; i++) a->lanes[i].positions[SLOT_NO_POSITION] = NO_POSITION;
    for (int i = 0; i < 2; i++) {
        memcpy(a->line_symbols[i], p->symbols, sizeof p->symbols);
        a->line_symbols[i][i ? '\r' : '\n'] = SYMBOL_EDGE;
    }
    b->thread_words = 1 + (size_t)p->tag_count;
    b->visited = ARENA_NEW(owner, uint32_t, p->step_count);
    b->listed = ARENA_NEW(owner, uint32_t, p->step_count);
    b->branches = ARENA_ARRAY(owner, branch, p->step_count + 1);
    b->tag_before = ARENA_ARRAY(owner, int, p->step_count);
    return a;
}
