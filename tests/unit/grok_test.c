/* Whenever the automata answer, they must give PCRE2's answer, capture for capture. */
#include "support.h"

#include "base/utf8.h"
#include "clean/cleaner.h"
#include "clean/grok/matcher.h"

#define RANDOM_PATTERNS 2500
#define TEXTS_PER_PATTERN 24
#define MUTATIONS_PER_SAMPLE 400
#define PICK(seed, array) ((array)[random_below(seed, COUNT_OF(array))])

typedef struct tally {
    int found, none, unsure;
} tally;

static grok_library built_in(arena *a)
{
    diagnostics found = {.arena = a};
    return grok_library_load(&(setup){a, &found, .params = &CONFIG_EMPTY_MAP}, NULL, "patterns");
}

static grok_matcher matcher_of(arena *a, const grok_library *library, str source)
{
    grok_pattern *pattern = ARENA_NEW(a, grok_pattern, 1);
    weir_error err;
    if (grok_pattern_compile(a, library, source, NO_PLACE, pattern, &err) != WEIR_OK)
        fail_msg("%.*s: %s", STR_ARG(source), err.message);
    return (grok_matcher){pattern, .owner = a};
}

static void compare(grok_matcher *m, str source, const subject *in, tally *counts)
{
    const str *texts = in->texts;
    tagged_positions quick, plain;
    verdict answer = grok_match_quickly(m, in, &quick);
    ++*(answer == VERDICT_FOUND  ? &counts->found
        : answer == VERDICT_NONE ? &counts->none
                                 : &counts->unsure);
    if (answer == VERDICT_UNSURE) return;
    regex_outcome outcome = grok_match_plainly(m, *texts, &plain);
    if (outcome == REGEX_GAVE_UP) return;
    bool agrees = outcome == (answer == VERDICT_FOUND ? REGEX_FOUND : REGEX_NOT_FOUND);
    for (int tag = 0; agrees && answer == VERDICT_FOUND && tag < 2 * m->pattern->tree.capture_count;
         tag++)
        agrees = quick.positions[quick.slots[tag]] == plain.positions[plain.slots[tag]];
    if (!agrees) fail_msg("%.*s differs on '%.*s'", STR_ARG(source), STR_ARG(*texts));
    if (answer != VERDICT_NONE) return;
    size_t reached_at, alone_at;
    int part = grok_find_fault(m, in, &reached_at);
    assert_int_equal(part, grok_find_fault(m, SUBJECT_OF(*texts), &alone_at));
    assert_true(!part || (reached_at == alone_at && reached_at <= texts->size));
}

/* Compares each text alone, and then those without a newline as the lines of one input. */
static void compare_all(arena *a, grok_matcher *m, str source, const str *texts, size_t count,
                        const char *line_end, tally *counts)
{
    size_t size = CLEANER_PADDING_BYTES, line_count = 0;
    for (size_t i = 0; i < count; i++) size += texts[i].size + strlen(line_end);
    char *input = arena_alloc_zeroed(a, size + 1);
    str *lines = ARENA_ARRAY(a, str, count);
    for (size_t i = 0; i < count; i++) {
        compare(m, source, SUBJECT_OF(texts[i]), counts);
        if (!texts[i].size || memchr(texts[i].data, '\n', texts[i].size)) continue;
        lines[line_count++] = (str){input, texts[i].size};
        input = stpcpy(mempcpy(input, texts[i].data, texts[i].size), line_end);
    }
    for (size_t i = 0; i < line_count; i++)
        compare(m, source, &(subject){&lines[i], line_count - i, i}, counts);
}

/* ---- Random patterns ---- */

static void write_choice(buffer *out, uint64_t *seed, int depth);

static void write_item(buffer *out, uint64_t *seed, int depth)
{
    static const char *const SETS[] = {
        "a",    "b",    "a", " ", ",",    ".", ".",           "\\d",    "\\w",         "\\S",
        "[^,]", "[ab]", "=", "=", "[^a]", "é", "[[:alpha:]]", "(?i:A)", "[\\w&&[^b]]", "\\n"};
    static const char *const TESTS[] = {"^",         "$",      "\\b",    "\\B",     "\\A",
                                        "\\z",       "\\Z",    "(?!a)",  "(?=\\d)", "(?<!b)",
                                        "(?<=[a ])", "(?!ab)", "(?=a,)", "(?<!ab)"};
    static const char *const OPENINGS[] = {"(?<x>", "(?<y>", "(?<z>", "(?:", "(?:", "(?>"};
    static const char *const REPEATS[] = {"",   "",    "",      "",     "*",      "+",
                                          "?",  "*?",  "+?",    "??",   "*+",     "++",
                                          "?+", "{2}", "{1,3}", "{,7}", "{1,2}?", "{2,}"};
    uint64_t roll = random_below(seed, 10);
    if (roll == 0) {
        buffer_append_str(out, str_of(PICK(seed, TESTS)));
        return;
    }
    if (roll < 5 && depth < 3) {
        buffer_append_str(out, str_of(PICK(seed, OPENINGS)));
        write_choice(out, seed, depth + 1);
        buffer_append_char(out, ')');
    } else {
        buffer_append_str(out, str_of(PICK(seed, SETS)));
    }
    /* PCRE2 copies a group for each count, and limits its size. */
    const char *repeat = PICK(seed, REPEATS);
    buffer_append_str(out, str_of(roll < 5 && depth < 2 && strchr(repeat, '7') ? "" : repeat));
}

static void write_choice(buffer *out, uint64_t *seed, int depth)
{
    for (uint64_t left = 1 + random_below(seed, depth ? 3 : 5); left > 0; left--)
        write_item(out, seed, depth);
    if (random_below(seed, 4)) return;
    buffer_append_char(out, '|');
    write_choice(out, seed, depth);
}

static str random_text(arena *a, uint64_t *seed, buffer *scratch)
{
    static const char *const PIECES[] = {"a", "a", "b", "ab", " ", ",",  "1",  "=", "A",
                                         "b", " ", ",", "7",  "é", "\r", "\n", "…"};
    scratch->size = 0;
    bool is_plain = random_below(seed, 2);
    for (uint64_t left = random_below(seed, 12); left > 0; left--)
        buffer_append_str(scratch,
                          str_of(PIECES[random_below(seed, is_plain ? 8 : COUNT_OF(PIECES))]));
    return arena_str(a, buffer_str(scratch));
}

static void random_patterns_capture_as_pcre2_does(void **state)
{
    arena *lasting = *state;
    buffer *source = buffer_new_in(lasting), *scratch = buffer_new_in(lasting);
    uint64_t seed = 1;
    tally counts = {0};
    for (int round = 0; round < RANDOM_PATTERNS; round++) {
        arena a = {.budget = lasting->budget};
        source->size = 0;
        write_choice(source, &seed, 0);
        grok_matcher m = matcher_of(&a, &(grok_library){0}, buffer_str(source));
        str texts[TEXTS_PER_PATTERN];
        for (size_t i = 0; i < COUNT_OF(texts); i++) texts[i] = random_text(&a, &seed, scratch);
        compare_all(&a, &m, buffer_str(source), texts, COUNT_OF(texts), round % 2 ? "\n" : "\r\n",
                    &counts);
        arena_deinit(&a);
    }
    assert_true(counts.found > RANDOM_PATTERNS * 5 && counts.none > RANDOM_PATTERNS * 5);
}

/* ---- The built-in patterns ---- */

static const char *const SAMPLES[][2] = {
    {"%{COMBINEDAPACHELOG}", "192.0.2.14 - ann@example.org [09/Feb/2018:17:14:04 +0800] \"GET "
                             "/café?item=42 HTTP/1.1\" 200 5120 "
                             "\"https://www.example.com/\" \"Mozilla/5.0 (X11; Linux x86_64; "
                             "rv:128.0) Gecko/20100101 \\\"Firefox\\\"/128.0\""},
    {"%{COMMONAPACHELOG}",
     "2001:db8::8a2e:370:7334 - - [11/Feb/2018:08:01:03 +0000] \"\\x16\\x03\" 400 -"},
    {"%{NGINX_ACCESSLOG}", "192.0.2.14 - - [09/Feb/2018:17:14:04 +0800] \"GET / HTTP/2.0\" 200 12 "
                           "\"-\" \"curl/8.5.0\" \"10.0.0.1\""},
    {"%{NGINX_ERRORLOG}",
     "2018/02/09 17:14:04 [error] 31#31: *7 open() \"/srv/a\" failed (2: No such file), client: "
     "192.0.2.14, "
     "server: example.org, request: \"GET /a HTTP/1.1\", host: \"example.org\""},
    {"%{HTTPD_ERRORLOG}", "[Fri Feb 09 17:14:06.123456 2018] [core:error] [pid 2210:tid 140231] "
                          "[client 198.51.100.7:51234] AH00126: Invalid URI"},
    {"%{SYSLOGLINE}", "Feb  9 17:14:04 web-1 sshd[4021]: Accepted publickey for 杭州 from "
                      "192.0.2.14 port 50022 ssh2 and so on, at some length"},
    {"%{SYSLOG5424LINE}", "<165>1 2018-02-09T17:14:04.003Z db-2.example.org billing 8710 ID47 "
                          "[origin@32473 ip=\"192.0.2.9\"] invoice sent"},
    {"%{HAPROXYHTTP}", "Feb  9 17:14:04 lb-1 haproxy[1433]: 192.0.2.14:40112 "
                       "[09/Feb/2018:17:14:04.655] www app/web-2 10/0/30/69/109 "
                       "200 2750 - - ---- 5/4/3/2/0 0/0 {shop.example.com} {text/html} \"GET "
                       "/cart?item=42 HTTP/1.1\""},
    {"%{ELB_ACCESS_LOG}", "2018-02-09T09:14:04.945958Z shop-lb 192.0.2.14:2817 10.0.0.7:80 "
                          "0.000073 0.001048 0.000057 200 200 0 29 "
                          "\"GET http://shop.example.com:80/cart?item=42 HTTP/1.1\""},
    {"%{JAVASTACKTRACEPART}", "\tat org.example.pay.Gateway$Retry.<init>(Gateway.java:88)"},
    {"%{POSTGRESQL}", "02/09/2018 17:14:04.120 UTC ann 5a7d.1f2 4410"},
    {"from %{IP:ip} port %{NUMBER:port}",
     "Accepted publickey for ann from ::ffff:192.0.2.14 port 50022 ssh2"},
};

/* Puts up to three pieces of the sample, or odd characters, in the place of others. */
static str mutated(arena *a, uint64_t *seed, str text)
{
    static const char *const PIECES[] = {"",  " ", "\"", "\\", "-",  ".",         ":",      "0",
                                         "9", "x", "]",  "é",  "\r", "\" 1 2 \"", " HTTP/1"};
    for (uint64_t left = random_below(seed, 4); left > 0; left--) {
        size_t from = utf8_head_size(text, random_below(seed, text.size));
        str rest = str_slice(text, from, text.size);
        rest = str_slice(rest, utf8_head_size(rest, random_below(seed, 3)), rest.size);
        text = str_of(
            arena_printf(a, "%.*s%s%.*s", (int)from, text.data, PICK(seed, PIECES), STR_ARG(rest)));
    }
    return text;
}

static void built_in_patterns_capture_as_pcre2_does(void **state)
{
    arena *a = *state;
    grok_library library = built_in(a);
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        str source = str_of(SAMPLES[i][0]), texts[MUTATIONS_PER_SAMPLE] = {str_of(SAMPLES[i][1])};
        grok_matcher m = matcher_of(a, &library, source);
        tally counts = {0};
        compare(&m, source, SUBJECT_OF(texts[0]), &counts);
        if (!counts.found) fail_msg("the automaton does not match %s", source.data);
        for (size_t n = 1; n < COUNT_OF(texts); n++) texts[n] = mutated(a, &seed, texts[0]);
        compare_all(a, &m, source, texts, COUNT_OF(texts), i % 2 ? "\r\n" : "\n", &counts);
        assert_true(counts.none > 0 && counts.unsure < MUTATIONS_PER_SAMPLE / 10);
    }
}

static void every_built_in_pattern_compiles_and_cannot_run_away(void **state)
{
    arena *a = *state;
    grok_library library = built_in(a);
    for (const grok_definition *d = library.definitions; d < library.definitions + library.count;
         d++)
        if (matcher_of(a, &library, d->source).pattern->may_run_away)
            fail_msg("%.*s may run away", STR_ARG(d->name));
}

/* This pattern has a state for each choice of the last 18 letters. */
static void an_automaton_with_too_many_states_gives_way_to_pcre2(void **state)
{
    arena *a = *state;
    str source = STR("^(?<x>[ab]*)a[ab]{17}$");
    grok_matcher m = matcher_of(a, &(grok_library){0}, source);
    uint64_t seed = 3;
    tally counts = {0};
    for (int round = 0; round < 3000; round++) {
        char letters[40];
        for (size_t i = 0; i < sizeof letters; i++)
            letters[i] = (char)('a' + random_below(&seed, 2));
        compare(&m, source, SUBJECT_OF(((str){letters, sizeof letters})), &counts);
    }
    assert_true(counts.found > 0 && counts.unsure > 0 && a->budget->used_bytes < 10 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(random_patterns_capture_as_pcre2_does),
        ARENA_TEST(built_in_patterns_capture_as_pcre2_does),
        ARENA_TEST(every_built_in_pattern_compiles_and_cannot_run_away),
        ARENA_TEST(an_automaton_with_too_many_states_gives_way_to_pcre2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
