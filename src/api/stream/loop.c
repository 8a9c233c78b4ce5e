/* Loops and broadcast variables, as the program describes them. */
#include "api/stream/tasks.h"

static weir_job *job_of_loop(const weir_loop *loop)
{
    return loop ? loop->input->job : NULL;
}

/* Counts one more reader of a stream that is to be whole before that goes on. */
static weir_stream *take_whole(weir_job *job, weir_stream *s, const char *what)
{
    if (!s) job_refuse(job, "%s is NULL", what);
    if (s->job != job) job_refuse(job, "%s belongs to another job", what);
    if (!s->is_bounded) job_refuse(job, "%s must be bounded", what);
    stream_add_reader(s);
    return s;
}

static weir_stream *take_from_outside(weir_job *job, weir_stream *s, const char *what)
{
    if (s && s->loop) job_refuse(job, "%s is part of a loop, and loops do not nest", what);
    return take_whole(job, s, what);
}

static weir_stream *take_from_inside(const weir_loop *loop, weir_stream *s, const weir_stream *like,
                                     const char *what)
{
    weir_job *job = job_of_loop(loop);
    take_whole(job, s, what);
    if (s->loop != loop) job_refuse(job, "%s is not made of this loop's weir_loop_input", what);
    if (like && !layout_equal(s->layout, like->layout))
        job_refuse(job, "%s is of %s, but must be of %s", what, s->layout->described->name,
                   like->layout->described->name);
    return s;
}

static weir_loop *open_loop(weir_job *job, weir_stream *initial, int max_rounds, const char *what)
{
    if (max_rounds < 1) job_refuse(job, "`max_rounds` must be at least 1");
    weir_loop *loop = ARENA_NEW(&job->arena, weir_loop, 1);
    loop->initial = take_from_outside(job, initial, what);
    loop->input = stream_new(job, initial->layout, NULL, NULL, 0);
    loop->input->loop = loop;
    loop->max_rounds = max_rounds;
    return loop;
}

weir_loop *weir_iterate(weir_stream *initial, int max_rounds)
{
    BUILDING(job_of(initial), NULL);
    return open_loop(initial->job, initial, max_rounds, "`initial`");
}

weir_loop *weir_iterate_delta(weir_stream *keyed_solution, weir_stream *work, int max_rounds)
{
    weir_job *job = job_of_either(keyed_solution, work);
    BUILDING(job, NULL);
    weir_loop *loop = open_loop(job, work, max_rounds, "`work`");
    loop->initial_solution = take_from_outside(job, keyed_solution, "`keyed_solution`");
    stream_require_key(keyed_solution, "the solution");
    loop->solution.layout = keyed_solution->layout;
    return loop;
}

weir_stream *weir_loop_input(weir_loop *loop)
{
    return loop ? loop->input : NULL;
}

static void require_open(const weir_loop *loop, bool wants_delta)
{
    weir_job *job = job_of_loop(loop);
    if (loop->result) job_refuse(job, "the loop is closed already");
    if (wants_delta != (loop->initial_solution != NULL))
        job_refuse(job, "it is for a loop from %s",
                   wants_delta ? "weir_iterate_delta" : "weir_iterate");
}

weir_stream *weir_loop_join_solution(weir_loop *loop, weir_stream *keyed, const weir_type *gives,
                                     weir_solution_fn *look, void *context)
{
    weir_job *job = loop ? job_of_loop(loop) : job_of(keyed);
    BUILDING(job, NULL);
    REQUIRE(job, loop);
    REQUIRE(job, keyed);
    REQUIRE(job, look);
    require_open(loop, true);
    if (keyed->job != job || (keyed->loop && keyed->loop != loop))
        job_refuse(job, "`keyed` is part of another loop or job");
    callback_node draft = {.make = solution_join_new,
                           .spec = arena_copy(&job->arena, &(solution_join){&loop->solution, look},
                                              sizeof(solution_join)),
                           .key = loop->initial_solution->key.layout,
                           .context = context};
    weir_stream *s = stream_new_callback(job, layout_or_same(gives, keyed), draft, &keyed, 1);
    s->loop = loop;
    return s;
}

static weir_stream *close_loop(weir_loop *loop, const layout *gives)
{
    loop->result = stream_new(job_of_loop(loop), gives, NULL, NULL, 0);
    loop->result->closes = loop;
    return loop->result;
}

weir_stream *weir_loop_close(weir_loop *loop, weir_stream *next, weir_stream *unsettled)
{
    weir_job *job = loop ? job_of_loop(loop) : job_of(next);
    BUILDING(job, NULL);
    REQUIRE(job, loop);
    require_open(loop, false);
    loop->next = take_from_inside(loop, next, loop->input, "`next`");
    if (unsettled) loop->unsettled = take_from_inside(loop, unsettled, NULL, "`unsettled`");
    return close_loop(loop, next->layout);
}

weir_stream *weir_loop_close_delta(weir_loop *loop, weir_stream *changes, weir_stream *next_work)
{
    weir_job *job = loop ? job_of_loop(loop) : job_of(changes);
    BUILDING(job, NULL);
    REQUIRE(job, loop);
    require_open(loop, true);
    loop->changes = take_from_inside(loop, changes, loop->initial_solution, "`changes`");
    loop->next = take_from_inside(loop, next_work, loop->input, "`next_work`");
    return close_loop(loop, changes->layout);
}

weir_convergence weir_loop_report(const weir_loop *loop)
{
    return loop ? (weir_convergence){loop->round, loop->has_converged} : (weir_convergence){0};
}

weir_stream *weir_with_variable(weir_stream *stream, const weir_tag *tag, weir_stream *set)
{
    weir_job *job = job_of_either(stream, set);
    BUILDING(job, NULL);
    REQUIRE(job, stream);
    REQUIRE(job, tag);
    REQUIRE(job, tag->name);
    if (!stream->callback) job_refuse(job, "%s calls no function of yours", stream->made_by);
    take_whole(job, set, "`set`");
    if (stream->reader_count) job_refuse(job, "call it before anything reads the stream");
    if (!layout_equal(layout_of(job, tag->type), set->layout))
        job_refuse(job, "'%s' is of %s, but the set is of %s", tag->name, tag->type->name,
                   set->layout->described->name);
    if (set->loop && stream->loop && set->loop != stream->loop)
        job_refuse(job, "the stream and the set are parts of different loops");
    if (set->loop && !stream->is_bounded) job_refuse(job, "a stream in a loop must be bounded");
    if (set->loop) stream->loop = set->loop;
    ARENA_PUSH(&job->arena, stream->variables, stream->variable_count, (stream_variable){tag, set});
    return stream;
}
