/* The lexer never fails: what it cannot read becomes a token that the parser reports. */
#include "sql/lexer.h"

#include <ctype.h>
#include <utf8proc.h>

#include "base/utf8.h"
#include "sql/limits.h"

lexer lexer_start(str script)
{
    const str byte_order_mark = STR("\xef\xbb\xbf");
    if (str_starts_with(script, byte_order_mark))
        script = str_slice(script, byte_order_mark.size, script.size);
    return (lexer){script, {1, 1}};
}

/* The byte at this offset, or 0 past the end. */
static unsigned char peek(const lexer *l, size_t offset)
{
    return offset < l->rest.size ? (unsigned char)l->rest.data[offset] : 0;
}

/* The size of the character at this offset; 0 at the end, or if it is not UTF-8. */
static size_t peek_character(const lexer *l, size_t offset, int32_t *code)
{
    if (offset >= l->rest.size) return 0;
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)l->rest.data + offset,
                                             (utf8proc_ssize_t)(l->rest.size - offset), code);
    return size > 0 ? (size_t)size : 0;
}

static str take(lexer *l, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = peek(l, i);
        if (byte == '\n' || (byte == '\r' && peek(l, i + 1) != '\n'))
            l->at = (place){l->at.line + 1, 1};
        else if (!utf8_is_continuation((char)byte))
            l->at.column++;
    }
    str taken = {l->rest.data, size};
    l->rest = str_slice(l->rest, size, l->rest.size);
    return taken;
}

static token take_token(lexer *l, token_kind kind, size_t size)
{
    place at = l->at;
    return (token){kind, at, .text = take(l, size)};
}

static token take_invalid(lexer *l, size_t size, const char *problem)
{
    token t = take_token(l, TOKEN_INVALID, size);
    t.problem = problem;
    return t;
}

/* ---- Each of these gives the size of what starts here, or 0 if something else does ---- */

static size_t space_size(const lexer *l)
{
    int32_t code = 0;
    size_t size = peek_character(l, 0, &code);
    if (code < 0x80) return size && isspace(code);
    /* Text from a web page has spaces of no width, and joined files have byte order marks. */
    bool is_unseen = code == 0x200b || code == 0xfeff;
    return is_unseen || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ? size : 0;
}

static size_t comment_size(const lexer *l)
{
    if (str_starts_with(l->rest, STR("--")) || str_starts_with(l->rest, STR("//"))) {
        size_t size = 2;
        while (size < l->rest.size && peek(l, size) != '\n' && peek(l, size) != '\r') size++;
        return size;
    }
    if (!str_starts_with(l->rest, STR("/*"))) return 0;
    const char *end = memmem(l->rest.data + 2, l->rest.size - 2, "*/", 2);
    return end ? (size_t)(end + 2 - l->rest.data) : 0;
}

static bool belongs_in_word(int32_t code)
{
    if (code < 0x80) return isalnum(code) || code == '_' || code == '$';
    utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

static size_t word_size(const lexer *l)
{
    size_t size = 0, step;
    int32_t code;
    while ((step = peek_character(l, size, &code)) && belongs_in_word(code)) size += step;
    return size;
}

static size_t skip_digits(const lexer *l, size_t offset)
{
    while (isdigit(peek(l, offset))) offset++;
    return offset;
}

static size_t number_size(const lexer *l)
{
    if (!isdigit(peek(l, peek(l, 0) == '.'))) return 0;
    size_t size = skip_digits(l, 0);
    if (peek(l, size) == '.') size = skip_digits(l, size + 1);
    if (toupper(peek(l, size)) != 'E') return size;
    size_t exponent = size + 1 + (peek(l, size + 1) == '-' || peek(l, size + 1) == '+');
    return isdigit(peek(l, exponent)) ? skip_digits(l, exponent) : size;
}

static size_t symbol_size(const lexer *l)
{
    /* In SET key = file:///folder, the slashes begin no comment. */
    if (str_starts_with(l->rest, STR(":///"))) return 4;
    if (str_starts_with(l->rest, STR("://"))) return 3;
    static const char PAIRS[][3] = {"<=", ">=", "<>", "!=", "||", "=>", "::", "=="};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        if (str_starts_with(l->rest, (str){PAIRS[i], 2})) return 2;
    return ispunct(peek(l, 0)) != 0;
}

/* ---- Tokens ---- */

static token take_quoted(lexer *l, token_kind kind, size_t prefix_size)
{
    unsigned char quote = peek(l, prefix_size);
    const char *problem = NULL;
    if (quote == '"') problem = "text goes in 'single quotes', and a name in `back-ticks`";
    for (size_t i = prefix_size + 1; i < l->rest.size;) {
        unsigned char byte = peek(l, i), next = peek(l, i + 1);
        if (byte == quote && next != quote)
            return problem ? take_invalid(l, i + 1, problem) : take_token(l, kind, i + 1);
        bool escapes = kind == TOKEN_ESCAPED_STRING && byte == '\\' && isascii(next);
        int32_t code;
        size_t size = byte == quote || escapes ? 2 : peek_character(l, i, &code);
        if (!size || !byte) problem = "this is not UTF-8 text; save the script as UTF-8";
        i += MAX(size, 1);
    }
    return take_invalid(l, l->rest.size, "this quote is never closed");
}

static token take_next(lexer *l)
{
    static const struct {
        const char *opening;
        token_kind kind;
    } QUOTED[] = {
        {"'", TOKEN_STRING},      {"`", TOKEN_QUOTED_NAME},     {"\"", TOKEN_INVALID},
        {"N'", TOKEN_STRING},     {"E'", TOKEN_ESCAPED_STRING}, {"U&'", TOKEN_UNICODE_STRING},
        {"X'", TOKEN_HEX_STRING},
    };
    if (!l->rest.size || peek(l, 0) == ';') return take_token(l, TOKEN_END, MIN(l->rest.size, 1));
    for (size_t i = 0; i < COUNT_OF(QUOTED); i++) {
        str opening = str_of(QUOTED[i].opening);
        if (str_equal_nocase(str_slice(l->rest, 0, MIN(opening.size, l->rest.size)), opening))
            return take_quoted(l, QUOTED[i].kind, opening.size - 1);
    }
    if (str_starts_with(l->rest, STR("/*")))
        return take_invalid(l, l->rest.size, "this comment is never closed");

    size_t size = number_size(l);
    if (size) return take_token(l, TOKEN_NUMBER, size);
    size = word_size(l);
    if (size) return take_token(l, TOKEN_WORD, size);
    size = symbol_size(l);
    if (size) return take_token(l, TOKEN_SYMBOL, size);

    int32_t code = 0;
    size = peek_character(l, 0, &code);
    if (!size || !code)
        return take_invalid(l, 1, "this is not UTF-8 text; save the script as UTF-8");
    utf8proc_category_t category = utf8proc_category(code);
    bool is_quote = category == UTF8PROC_CATEGORY_PI || category == UTF8PROC_CATEGORY_PF;
    return take_invalid(l, size,
                        is_quote ? "this is a curly quote; text goes in 'straight quotes'"
                                 : "this character has no meaning outside quotes");
}

/* Skips spaces and comments. Returns the tokens of the last hint among them, or NULL. */
static const token *skip_blanks(lexer *l, arena *a)
{
    const token *hint = NULL;
    for (;;) {
        size_t size = space_size(l);
        if (!size) size = comment_size(l);
        if (!size) return hint;
        place at = l->at;
        str blank = take(l, size);
        if (!str_starts_with(blank, STR("/*+"))) continue;
        lexer inside = {str_slice(blank, 3, size - 2), {at.line, at.column + 3}};
        hint = lexer_next_statement(&inside, a);
    }
}

const token *lexer_next_statement(lexer *l, arena *a)
{
    token *tokens = NULL;
    size_t count = 0;
    skip_blanks(l, a);
    for (;;) {
        token next = take_next(l);
        place after = l->at;
        if (next.kind != TOKEN_END) next.hint = skip_blanks(l, a);
        /* What is missing at the end is missing after the last token, not lines below it. */
        if (!l->rest.size) l->at = after;
        ARENA_PUSH(a, tokens, count, next);
        if (next.kind == TOKEN_END) return tokens;
        if (count <= SQL_MAX_TOKENS) continue;
        tokens[0].kind = TOKEN_INVALID;
        tokens[0].problem = arena_printf(
            a, "this statement has more than %d words, values and signs", SQL_MAX_TOKENS);
        tokens[1] = take_token(l, TOKEN_END, l->rest.size);
        return tokens;
    }
}

str token_content(arena *a, const token *t)
{
    if (t->kind == TOKEN_WORD || t->kind == TOKEN_NUMBER)
        return (str){arena_cstring(a, t->text), t->text.size};
    const char *end = t->text.data + t->text.size - 1;
    const char *from = (const char *)memchr(t->text.data, *end, t->text.size) + 1;
    char *content = arena_bytes(a, t->text.size);
    size_t size = 0;
    while (from < end) {
        if (t->kind == TOKEN_ESCAPED_STRING && *from == '\\')
            content[size++] = *from++;
        else if (*from == *end)
            from++;
        content[size++] = *from++;
    }
    content[size] = '\0';
    return (str){content, size};
}
