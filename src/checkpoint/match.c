/* Parts that are described alike are paired first. Of the rest, those of one shape are paired in
 * order, but only if both sides have as many of them: a guess could give one the other's numbers.
 */
#include "checkpoint/match.h"

#define NO_PARTNER (-1)

typedef struct matcher {
    arena *arena;
    const summary *saved;
    bool *is_taken; /* by saved part */
    matching out;
} matcher;

static bool has_shape(const job_part *part, const job_part *like)
{
    return part->is_source == like->is_source && strcmp(part->shape, like->shape) == 0;
}

static void pair(matcher *m, part_match *match, int saved_index, fit how)
{
    match->saved_index = saved_index;
    match->fit = how;
    m->is_taken[saved_index] = true;
}

static void pair_if_unchanged(matcher *m, part_match *match)
{
    for (int i = 0; i < m->saved->part_count && match->fit == FIT_NONE; i++) {
        const job_part *old = &m->saved->parts[i];
        if (!m->is_taken[i] && has_shape(old, match->part) &&
            strcmp(old->lineage, match->part->lineage) == 0)
            pair(m, match, i, FIT_UNCHANGED);
    }
}

static void pair_by_shape(matcher *m, part_match *match)
{
    int first = NO_PARTNER, balance = 0;
    for (int i = m->saved->part_count - 1; i >= 0; i--) {
        if (m->is_taken[i] || !has_shape(&m->saved->parts[i], match->part)) continue;
        first = i;
        balance++;
    }
    for (const part_match *other = m->out.matches; other < m->out.matches + m->out.count; other++)
        balance -= other->fit == FIT_NONE && has_shape(other->part, match->part);
    if (first != NO_PARTNER && balance == 0) pair(m, match, first, FIT_CHANGED);
}

static const call_slot *find_slot(const job_part *in, const char *call)
{
    for (const call_slot *slot = in->slots; slot < in->slots + in->slot_count; slot++)
        if (strcmp(slot->call, call) == 0) return slot;
    return NULL;
}

static const reshaping *reshaping_between(arena *a, const job_part *old, const job_part *part)
{
    byte_move *moves = NULL;
    int count = 0;
    ARENA_PUSH(a, moves, count, (byte_move){0, 0, sizeof(int64_t)}); /* the count of rows */
    bool is_same = old->state_bytes == part->state_bytes;
    for (const call_slot *slot = part->slots; slot < part->slots + part->slot_count; slot++) {
        const call_slot *was = find_slot(old, slot->call);
        is_same &= was && was->offset == slot->offset;
        if (was)
            ARENA_PUSH(a, moves, count,
                       (byte_move){(size_t)was->offset, (size_t)slot->offset, (size_t)slot->size});
    }
    if (is_same) return NULL;
    reshaping how = {moves, count, (size_t)old->state_bytes, (size_t)part->state_bytes};
    return arena_copy(a, &how, sizeof how);
}

/* ---- Verdicts ---- */

/* The next line of a description, without the lines that draw its tree. */
static str next_line(const char **text)
{
    *text += strspn(*text, " \n│├└─");
    str line = {*text, strcspn(*text, "\n")};
    *text += line.size;
    return line;
}

static str first_line_not_in(const char *text, const char *other)
{
    for (str line; (line = next_line(&text)).size;) {
        bool is_there = false;
        const char *rest = other;
        for (str candidate; !is_there && (candidate = next_line(&rest)).size;)
            is_there = str_equal(line, candidate);
        if (!is_there) return line;
    }
    return STR("");
}

static const char *difference(arena *a, const char *old, const char *now)
{
    str lost = first_line_not_in(old, now), gained = first_line_not_in(now, old);
    if (lost.size && gained.size)
        return arena_printf(a, "\"%.*s\" is now \"%.*s\"", STR_ARG(lost), STR_ARG(gained));
    if (lost.size) return arena_printf(a, "\"%.*s\" is gone", STR_ARG(lost));
    return gained.size ? arena_printf(a, "\"%.*s\" is new", STR_ARG(gained))
                       : "its steps are in another order";
}

static const char *verdict_on_unpaired(const matcher *m, const job_part *part)
{
    const char *fate = part->is_source ? "starts from the beginning" : "starts empty";
    for (int i = 0; i < m->saved->part_count; i++) {
        const job_part *old = &m->saved->parts[i];
        if (m->is_taken[i] || old->is_source != part->is_source) continue;
        return arena_printf(m->arena, "%s %s, as no saved state fits: %s", part->title, fate,
                            difference(m->arena, old->shape, part->shape));
    }
    return arena_printf(m->arena, "%s is new, and %s", part->title, fate);
}

static const char *verdict_on(const matcher *m, const part_match *match)
{
    arena *a = m->arena;
    const job_part *part = match->part;
    if (match->fit == FIT_NONE) return verdict_on_unpaired(m, part);
    if (match->fit == FIT_UNCHANGED)
        return arena_printf(a, "%s is unchanged, and keeps its state", part->title);
    const job_part *old = &m->saved->parts[match->saved_index];
    const char *text = arena_printf(a, "%s has changed, but its state fits: %s", part->title,
                                    difference(a, old->lineage, part->lineage));
    for (const call_slot *slot = part->slots; slot < part->slots + part->slot_count; slot++)
        if (!find_slot(old, slot->call))
            text = arena_printf(a, "%s; %s counts only new rows", text, slot->call);
    return text;
}

matching match_parts(arena *a, const job_part *parts, int count, const summary *saved)
{
    matcher m = {
        a,
        saved,
        ARENA_NEW(a, bool, saved->part_count),
        {ARENA_NEW(a, part_match, count), count, .is_unchanged = count == saved->part_count}};
    part_match *matches = m.out.matches;
    for (int i = 0; i < count; i++) {
        matches[i] = (part_match){&parts[i], FIT_NONE, NO_PARTNER, NULL};
        pair_if_unchanged(&m, &matches[i]);
    }
    for (int i = 0; i < count; i++)
        if (matches[i].fit == FIT_NONE) pair_by_shape(&m, &matches[i]);
    for (part_match *match = matches; match < matches + count; match++) {
        m.out.is_unchanged &= match->fit == FIT_UNCHANGED;
        if (match->fit == FIT_CHANGED && match->part->node->kind == NODE_AGGREGATE)
            match->reshaping = reshaping_between(a, &saved->parts[match->saved_index], match->part);
        ARENA_PUSH(a, m.out.verdicts, m.out.verdict_count, verdict_on(&m, match));
    }
    for (int i = 0; i < saved->part_count; i++) {
        if (m.is_taken[i]) continue;
        ARENA_PUSH(a, m.out.verdicts, m.out.verdict_count,
                   arena_printf(a, "the saved state of %s is dropped", saved->parts[i].title));
    }
    return m.out;
}
