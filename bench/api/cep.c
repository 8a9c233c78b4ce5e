/* An item is viewed, put in a cart and bought, with no click between, within ten minutes. */
#include "program.h"

WEIR_RECORD(click, (BIGINT, user_id), (BIGINT, item_id), (STRING, behavior), (BIGINT, ts));
WEIR_RECORD(sale, (BIGINT, item_id), (BIGINT, buyer), (BIGINT, viewed), (BIGINT, bought));

static bool is_view(weir_call *call, const void *record)
{
    return weir_text_is(((const click *)record)->behavior, "pv");
}

static bool is_cart(weir_call *call, const void *record)
{
    return weir_text_is(((const click *)record)->behavior, "cart");
}

static bool is_buy(weir_call *call, const void *record)
{
    return weir_text_is(((const click *)record)->behavior, "buy");
}

static void report(weir_call *call, const weir_match *match)
{
    const click *view = weir_match_first(match, "view"), *buy = weir_match_first(match, "buy");
    weir_emit(call, &(sale){buy->item_id, buy->user_id, view->ts, buy->ts});
}

static weir_stream *build(weir_job *job)
{
    weir_pattern funnel = {
        .steps = {{"view", .where = is_view},
                  {"cart", WEIR_NEXT, is_cart},
                  {"buy", WEIR_NEXT, is_buy}},
        .within_ms = 10 * MINUTE_MS,
        .gives = WEIR_TYPE(sale),
        .on_match = report,
    };
    return weir_find_matches(weir_key_by(read_clicks(job, WEIR_TYPE(click)), "item_id"), &funnel);
}

int main(int argc, char **argv)
{
    return run_program(argc, argv, build);
}
