/* SET and RESET. */
#include "base/variables.h"
#include "sql/session.h"

static const zone *load_zone(arena *a, const char *name)
{
    return zone_load(a, strcmp(name, "default") == 0 ? NULL : name);
}

/* Records what is wrong with a setting, and says whether it has any effect. */
static bool check_setting(session *s, const option *given)
{
    settings trial;
    settings_init(&trial);
    diagnostics problems = {.arena = s->scratch};
    /* A test needs no secrets. */
    if (s->stand_ins && !variables_expand(&(option){given->key, .value = given->value}, &problems))
        return false;
    settings_apply(&trial, given, &problems);
    if (strcmp(trial.local_time_zone, "default") != 0 &&
        !load_zone(s->scratch, trial.local_time_zone))
        diagnostics_refuse(
            &problems, given->value_at,
            "unknown time zone '%s'; write one like 'Europe/Paris', 'UTC' or 'GMT+08:00'",
            given->value);
    for (int i = 0; i < problems.count; i++) diagnostics_add(s->found, &problems.items[i]);
    return !problems.count && settings_find(given->key)->kind != OPTION_IGNORED;
}

static void update_settings(session *s)
{
    settings_init(&s->settings);
    option_list all = options_merge(s->scratch, s->chosen, s->overrides);
    for (int i = 0; i < all.count; i++) settings_apply(&s->settings, &all.items[i], s->found);
    if (s->zone && strcmp(s->zone_name, s->settings.local_time_zone) == 0) return;
    s->zone_name = s->settings.local_time_zone;
    s->zone = load_zone(s->arena, s->zone_name);
}

static void forget_setting(session *s, const char *key)
{
    int kept = 0;
    for (int i = 0; key && i < s->chosen.count; i++)
        if (settings_find(s->chosen.items[i].key) != settings_find(key))
            s->chosen.items[kept++] = s->chosen.items[i];
    s->chosen.count = kept;
}

void session_set(session *s, const option *given)
{
    if (!check_setting(s, given)) return;
    forget_setting(s, given->key);
    ARENA_PUSH(s->arena, s->chosen.items, s->chosen.count, *given);
    update_settings(s);
}

void session_reset(session *s, const char *key)
{
    forget_setting(s, key);
    update_settings(s);
}

void session_start_settings(session *s, option_list overrides)
{
    for (int i = 0; i < overrides.count; i++) {
        option given = overrides.items[i];
        given.key = arena_cstring(s->arena, str_of(given.key));
        given.value = arena_cstring(s->arena, str_of(given.value));
        if (check_setting(s, &given))
            ARENA_PUSH(s->arena, s->overrides.items, s->overrides.count, given);
    }
    update_settings(s);
}
