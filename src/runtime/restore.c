/* A heap only grows until its operator ends, so its newest header covers every older page. */
#include "runtime/restore.h"

typedef struct restoring {
    crew *crew;
    op *op;
    checkpoint_chain chain;
    const part_match *match;
    bool is_large;
    atomic_int next_group;
} restoring;

static const section *section_in(const restoring *r, const checkpoint_file *f, int group)
{
    return &f->summary.parts[r->match->saved_index].sections[group];
}

static weir_status restore_group(const restoring *r, worker *w, int group, weir_error *err)
{
    const heap_header *header = &section_in(r, checkpoint_chain_newest(r->chain), group)->header;
    if (header->top <= 1) return WEIR_OK;
    arena_mark mark = arena_save(&w->scratch);
    heap *h;
    TRY(store_pin(r->op->store, group, &h, err));
    h->header = *header;
    for (int i = 0; i < r->chain.count; i++) {
        const checkpoint_file *f = r->chain.files[i];
        TRY(section_load(section_in(r, f, group), f->file, h, &w->scratch, err));
    }
    if (r->match->reshaping) r->op->methods->reshape(r->op, w, h, r->match->reshaping);
    arena_rewind(&w->scratch, mark);
    return store_unpin(r->op->store, group, err);
}

static weir_status restore_groups(void *context, worker *w, weir_error *err)
{
    restoring *r = context;
    w->current = r->op;
    if (r->is_large) crew_recruit(r->crew, w);
    for (int group; !r->crew->has_failed && (group = r->next_group++) < KEY_GROUP_COUNT;)
        TRY(restore_group(r, w, group, err));
    return WEIR_OK;
}

weir_status restore_operators(crew *c, const pipeline *p, const starting_point *from,
                              weir_error *err)
{
    for (int i = 0; i < from->matching.count; i++) {
        const part_match *match = &from->matching.matches[i];
        if (match->fit == FIT_NONE || match->part->is_source) continue;
        const job_part *saved = &from->saved->parts[match->saved_index];
        op *self = pipeline_find(p, match->part->node)->op;
        self->watermark = saved->watermark;
        restoring r = {c, self, from->chain, match, .is_large = part_measure(saved).bytes > MIB};
        TRY(crew_run(c, restore_groups, &r, err));
    }
    return WEIR_OK;
}
