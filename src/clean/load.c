/* Checks a config whole, and starts each of its stages. */
#include "base/option.h"
#include "clean/registry.h"
#include "clean/stage.h"

#define DEFAULT_MULTILINE_WAIT_MS 1000

static void start_stage(setup *s, const registry *known, stage_role role, const config_node *type,
                        stage *out)
{
    const weir_plugin *plugin = registry_find(known, s, role, type);
    if (!plugin) return;
    s->type = type->text.data;
    s->at = type->at;
    s->stage = arena_printf(s->arena, "%s (%s)", s->stage, s->type);
    if (plugin->params)
        setup_check_keys(s, s->params, plugin->params,
                         PARAMS(role == ROLE_DECODER ? "type" : "when"));
    *out = (stage){plugin, plugin->init ? plugin->init(s) : NULL, NULL, s->stage};
    if (out->state && plugin->release) arena_defer(s->arena, plugin->release, out->state);
}

static void load_decoder(setup s, const registry *known, stage *out)
{
    const config_node *node = config_find(s.root, "decoder");
    if (!node) {
        setup_refuse(&s, s.at, "'decoder' is missing; for JSON lines, write decoder: {type: json}");
        return;
    }
    const config_node *params = setup_optional(&s, "decoder", CONFIG_MAP);
    s.params = params ? params : &CONFIG_EMPTY_MAP;
    s.stage = "decoder";
    const config_node *type = setup_optional(&s, "type", CONFIG_SCALAR);
    const config_node json = {CONFIG_SCALAR, node->key->at, .text = STR("json")};
    start_stage(&s, known, ROLE_DECODER, type ? type : &json, out);
}

static void load_filter(setup s, const registry *known, const config_node *node, int number,
                        stage *out)
{
    s.stage = arena_printf(s.arena, "filter %d", number);
    s.at = node->at;
    if (node->kind != CONFIG_MAP) {
        setup_refuse(&s, node->at, "a filter is a map of 'type' and 'params'");
        return;
    }
    s.params = node;
    setup_check_keys(&s, node, PARAMS("type", "params", "when"), NULL);
    const config_node *type = setup_required(&s, "type", CONFIG_SCALAR);
    const config_node *when = setup_optional(&s, "when", CONFIG_SCALAR);
    const config_node *params = setup_optional(&s, "params", CONFIG_MAP);
    s.params = params ? params : &CONFIG_EMPTY_MAP;
    if (type) start_stage(&s, known, ROLE_FILTER, type, out);

    /* A filter that takes any parameter may have its own use for one of that name. */
    bool has_fixed_params = out->plugin && out->plugin->params;
    const config_node *inner = has_fixed_params ? setup_optional(&s, "when", CONFIG_SCALAR) : NULL;
    if (when && inner) setup_refuse(&s, inner->key->at, "'when' is given twice");
    out->when = condition_compile(&s, when ? when : inner);
}

static void load_multiline(setup s, cleaner *c)
{
    s.params = setup_optional(&s, "multiline", CONFIG_MAP);
    if (!s.params) return;
    s.stage = "multiline";
    s.at = s.params->key->at;
    setup_check_keys(&s, s.params, PARAMS("start", "patterns", "flush_after"), NULL);
    c->record_start = grok_load(&s, (grok_options){"start", "patterns", NULL});
    c->multiline_wait_ms = DEFAULT_MULTILINE_WAIT_MS;
    const config_node *wait = setup_optional(&s, "flush_after", CONFIG_SCALAR);
    if (wait && (!option_parse_duration(wait->text.data, &c->multiline_wait_ms) ||
                 c->multiline_wait_ms < 1 || c->multiline_wait_ms > 24 * 3600 * 1000))
        setup_refuse(&s, wait->at, "flush_after must be a time up to a day, such as 500 ms");
}

const cleaner *cleaner_load(arena *a, cleaner_config config, diagnostics *found)
{
    const config_node *root = config.root;
    if (!root) return NULL;
    if (root->kind != CONFIG_MAP) {
        diagnostics_refuse(found, root->at, "a config is a map, with a 'decoder' and 'filters'");
        return NULL;
    }
    int errors_before = found->error_count;
    cleaner *c = ARENA_NEW(a, cleaner, 1);
    key_table_init(&c->keys, a, NULL);
    setup s = {a, found, &c->keys, root, config.folder, .at = root->at, .params = root};
    s.java_host = config.java_host;
    setup_check_keys(
        &s, root,
        PARAMS("decoder", "filters", "multiline", "plugins", "classpath", "source", "sink"), NULL);
    registry known = registry_new(&s, config.plugins);
    const config_node *filters = setup_optional(&s, "filters", CONFIG_LIST);
    c->stage_count = 1 + (filters ? filters->count : 0);
    c->stages = ARENA_NEW(a, stage, c->stage_count);
    load_multiline(s, c);
    load_decoder(s, &known, c->stages);
    for (int i = 0; filters && i < filters->count; i++)
        load_filter(s, &known, &filters->items[i], i + 1, &c->stages[i + 1]);
    return found->error_count == errors_before ? c : NULL;
}

int64_t cleaner_multiline_wait_ms(const cleaner *c)
{
    return c->multiline_wait_ms;
}
