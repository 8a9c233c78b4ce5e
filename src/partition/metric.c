#include "partition/metric.h"

#include <math.h>

#include "glue/floats.h"

static bool add_series(arena *a, metric_query *query, str text)
{
    text = str_trim(text);
    ARENA_PUSH(a, query->series, query->series_count, text);
    return query->agent->is_series(text);
}

bool metric_query_add(arena *a, metric_query *query, const char *name, const char *written)
{
    metric made = {name, written, METRIC_GAUGE, query->series_count};
    str text = str_trim(str_of(written));
    const char *slash = memmem(text.data, text.size, " / ", 3);
    bool is_valid = true;
    if (str_starts_with(text, STR("rate(")) && text.data[text.size - 1] == ')') {
        made.shape = METRIC_RATE;
        text = str_slice(text, strlen("rate("), text.size - 1);
    } else if (slash) {
        made.shape = METRIC_RATIO;
        size_t at = (size_t)(slash - text.data);
        is_valid = add_series(a, query, str_slice(text, 0, at));
        text = str_slice(text, at + 3, text.size);
    }
    ARENA_PUSH(a, query->metrics, query->metric_count, made);
    return add_series(a, query, text) && is_valid;
}

double metric_value(const metric *m, metric_sample before, metric_sample now)
{
    double number = now.numbers[m->series];
    if (m->shape == METRIC_RATIO) number /= now.numbers[m->series + 1];
    if (m->shape == METRIC_RATE) {
        double growth = number - before.numbers[m->series];
        number = growth < 0 ? NAN : growth * 1e9 / (double)(now.at_nanos - before.at_nanos);
    }
    return isfinite(number) ? number : NAN;
}

void metric_sum_add(double *sum, str number)
{
    double parsed;
    if (glue_parse_double(number.data, number.size, &parsed) && isfinite(parsed))
        *sum = isnan(*sum) ? parsed : *sum + parsed;
}
