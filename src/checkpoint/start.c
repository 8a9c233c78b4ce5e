/* The rules for resuming. Where they cannot be sure that the numbers stay right, they refuse. */
#include "checkpoint/start.h"

#include "checkpoint/parts.h"

typedef struct source_traits {
    bool are_bounded, are_replayable, is_any_replayable;
} source_traits;

static source_traits traits_of(const plan_node *node)
{
    if (node->kind == NODE_SCAN) {
        const table_source *source = node->scan.source;
        return (source_traits){source->bounded, source->replayable, source->replayable};
    }
    source_traits all = {true, true, false};
    for (int i = 0; i < node->input_count; i++) {
        source_traits input = traits_of(node->inputs[i]);
        all.are_bounded &= input.are_bounded;
        all.are_replayable &= input.are_replayable;
        all.is_any_replayable |= input.is_any_replayable;
    }
    return all;
}

bool plan_is_bounded(const plan *p)
{
    return traits_of(p->root).are_bounded;
}

checkpoint_need checkpoint_need_of(const plan *p)
{
    const checkpoint_settings *chosen = &p->settings.checkpoints;
    if (p->explain_only || chosen->backend == BACKEND_MEMORY) return NEED_NONE;
    if (chosen->folder) return NEED_ALWAYS;
    if (!p->root->sink.sink->is_durable) return NEED_NONE;
    source_traits sources = traits_of(p->root);
    /* A file must not be read twice, even beside a source that cannot be replayed. */
    if (!sources.are_bounded) return sources.is_any_replayable ? NEED_ALWAYS : NEED_NONE;
    if (!sources.are_replayable) return NEED_NONE;
    return chosen->interval_ms || chosen->start_from ? NEED_UNTIL_DONE : NEED_IF_OTHERS_DO;
}

void starting_point_explain_damage(weir_error *err)
{
    if (err->code != WEIR_BAD_DATA) return;
    error_append(err, "; nothing was loaded. --from starts from another checkpoint or a savepoint, "
                      "and --fresh from the beginning");
}

static weir_status open_chain(arena *a, const checkpoint_settings *chosen, const char *folder,
                              checkpoint_chain *out, weir_error *err)
{
    const char *path = chosen->start_from     ? chosen->start_from
                       : chosen->starts_fresh ? NULL
                                              : folder;
    if (!path) return WEIR_OK;
    if (checkpoint_chain_open(a, path, out, err) != WEIR_OK) {
        starting_point_explain_damage(err);
        return err->code;
    }
    if (out->count || !chosen->start_from) return WEIR_OK;
    return refuse(err, NO_PLACE, "there is no checkpoint or savepoint at %s", path);
}

static weir_status check_consent(const checkpoint_settings *chosen, const starting_point *from,
                                 weir_error *err)
{
    const char *name = checkpoint_chain_newest(from->chain)->file.name;
    if (from->saved->is_bounded && from->saved->sink_state.size && !from->keeps_sink) {
        return refuse(
            err, NO_PLACE,
            "the sink has changed since %s, and part of the result is written for the old "
            "one (%s); --fresh starts again",
            name, from->saved->sink_description);
    }
    if (chosen->keeps_state) return WEIR_OK;
    if (!from->matching.is_unchanged) {
        return refuse(err, NO_PLACE,
                      "the job has changed since %s; --keep-state carries over the state "
                      "that fits, and --fresh starts again",
                      name);
    }
    if (from->saved->occasion != OCCASION_DRAIN) return WEIR_OK;
    return refuse(err, NO_PLACE,
                  "the job was drained at %s, so more rows could give a window a second result; "
                  "--keep-state reads on all the same, and --fresh starts again",
                  name);
}

weir_status starting_point_find(arena *a, const plan *p, const job_part *parts, int part_count,
                                const char *folder, const notifier *user, bool is_preview,
                                starting_point *out, weir_error *err)
{
    const checkpoint_settings *chosen = &p->settings.checkpoints;
    *out = (starting_point){0};
    if (chosen->starts_fresh && (chosen->start_from || chosen->keeps_state))
        return refuse(err, NO_PLACE, "--fresh cannot go with --from or --keep-state");
    TRY(open_chain(a, chosen, folder, &out->chain, err));
    if (!out->chain.count) return WEIR_OK;
    const summary *saved = &checkpoint_chain_newest(out->chain)->summary;
    out->matching = match_parts(a, parts, part_count, saved);
    out->keeps_sink = strcmp(saved->sink_description, sink_description_of(a, p)) == 0;

    /* A finished job leaves no state. All that is left to prevent is writing its result twice. */
    if (saved->occasion == OCCASION_END) {
        if (out->matching.is_unchanged && out->keeps_sink && p->root->sink.sink->is_durable)
            out->saved = saved;
        return WEIR_OK;
    }
    out->saved = saved;
    for (int i = 0; (is_preview || !out->matching.is_unchanged) && i < out->matching.verdict_count;
         i++)
        notify(user, "%s", out->matching.verdicts[i]);
    return check_consent(chosen, out, err);
}
