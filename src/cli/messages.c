/* Errors are laid out as a compiler's are, so editors can jump to them. */
#include "cli/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/charset.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/terminal.h"
#include "base/utf8.h"
#include "base/variables.h"

/* Of a longer line, only this many characters either side of the caret are shown. */
#define CONTEXT_CHARACTERS 100
/* How far before a line a secret may begin, as a key in PEM does. */
#define LONGEST_SECRET_BYTES (16 * KIB)

bool document_load(arena *a, const char *path, size_t limit_bytes, document *out)
{
    buffer *text = buffer_new_in(a);
    weir_error err;
    if (file_load(path, limit_bytes, text, &err) != WEIR_OK) {
        report_failure(NULL, &err);
        return false;
    }
    *out = (document){path, .text = buffer_str(text)};
    return true;
}

const char *document_path_beside(arena *a, const document *d, const char *ending)
{
    /* A script from a pipe has no folder of its own. */
    bool is_piped =
        strcmp(d->path, "/dev/stdin") == 0 || str_starts_with(str_of(d->path), STR("/dev/fd/"));
    const char *path = is_piped ? "weir" : d->path, *name = basename(path),
               *dot = strrchr(name, '.');
    int size = (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path));
    return arena_printf(a, "%.*s.%s", size, path, ending);
}

static void pass_on_notice(void *context, const char *message)
{
    (void)context;
    say("%s", message);
}

const notifier NOTICES = {pass_on_notice, NULL};

static bool is_control(char c)
{
    return ((unsigned char)c < ' ' && c != '\t') || c == 0x7f;
}

PRINTF_LIKE(2, 0) static void print_line(const char *prefix, const char *format, va_list args)
{
    char text[2048], line[TERMINAL_MAX_GROWTH * sizeof text];
    vsnprintf(text, sizeof text, format, args);
    if (*prefix) variables_hide(text, sizeof text); /* the other lines quote the script */
    const char *end = terminal_escape(line, str_of(text), "\t");
    fprintf(stderr, "%s%.*s\n", prefix, (int)(end - line), line);
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line("weir: ", format, args);
    va_end(args);
}

PRINTF_LIKE(1, 2) static void say_bare(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line("", format, args);
    va_end(args);
}

static str line_of(str text, int number)
{
    if (!text.size) return STR("");
    text = str_slice(text, byte_order_mark_of(text).size, text.size);
    for (;; number--) {
        const char *newline = memchr(text.data, '\n', text.size);
        size_t size = newline ? (size_t)(newline - text.data) : text.size;
        if (number <= 1) return str_slice(text, 0, size - (size && text.data[size - 1] == '\r'));
        text = str_slice(text, MIN(size + 1, text.size), text.size);
    }
}

/* As far as can be shown, or can tell what of that is secret. */
static str line_at(str text, place at)
{
    str line = line_of(text, at.line);
    size_t most = (size_t)(at.column + CONTEXT_CHARACTERS) * UTF8_MAX_BYTES + LONGEST_SECRET_BYTES;
    return str_slice(line, 0, MIN(line.size, most));
}

/* The part of the text that says which of the line is secret. */
static str leading_up_to(str text, str line)
{
    size_t before = line.size ? (size_t)MIN(line.data - text.data, LONGEST_SECRET_BYTES) : 0;
    return (str){line.data - before, before + line.size};
}

/* `span` follows along, as `offset` rises. */
static bool is_secret(str text, size_t offset, secret_span *span)
{
    while (span->end <= offset)
        if (!secret_find(text, span)) *span = (secret_span){SIZE_MAX, SIZE_MAX, SIZE_MAX};
    return offset >= span->start;
}

/* A syntax error quotes what it has found, which may hold a secret. */
static void hide_secrets(str text, weir_error *err)
{
    str line = line_at(text, (place){err->line, err->column});
    text = leading_up_to(text, line);
    const char *found = line.data, *end = line.data + line.size;
    for (int column = 0; found < end && (column += !utf8_is_continuation(*found)) < err->column;)
        found++;
    found += found < end && char_is_one_of(*found, "'\"`");
    for (char *quote = err->message; (quote = strpbrk(quote, "'\"`")); quote++) {
        secret_span span = {0};
        for (size_t i = 0; found + i < end && found[i] && quote[i + 1] == found[i]; i++) {
            if (!is_secret(text, (size_t)(found + i - text.data), &span)) continue;
            snprintf(quote + i + 1, (size_t)(err->message + sizeof err->message - quote) - i - 1,
                     SECRET_MASK "%c", *quote);
            return;
        }
    }
}

static void show_place(str text, place at)
{
    str line = line_at(text, at);
    text = leading_up_to(text, line);
    secret_span span = {0};
    char shown[8 * CONTEXT_CHARACTERS + 8], indent[CONTEXT_CHARACTERS + 1];
    int shown_size = 0, indent_size = 0, column = 0;
    for (const char *c = line.data; c < line.data + line.size; c++) {
        column += !utf8_is_continuation(*c);
        if (abs(column - at.column) > CONTEXT_CHARACTERS || shown_size == sizeof shown) continue;
        if (!is_secret(text, (size_t)(c - text.data), &span))
            shown[shown_size++] = (char)(is_control(*c) ? ' ' : *c);
        else if (!utf8_is_continuation(*c))
            shown[shown_size++] = '*';
        if (column < at.column && !utf8_is_continuation(*c))
            indent[indent_size++] = *c == '\t' ? '\t' : ' ';
    }
    say_bare("%5d | %.*s", at.line, shown_size, shown);
    say_bare("      | %.*s^", indent_size, indent);
}

exit_status report_failure(const document *in, const weir_error *err)
{
    const char *kind = err->code == WEIR_OK ? "warning" : "error";
    if (in && err->line) {
        while (err->line <= in->lines_before) in = in->earlier;
        weir_error shown = *err;
        shown.line -= in->lines_before;
        hide_secrets(in->text, &shown);
        say_bare("%s:%d:%d: %s: %s", in->path, shown.line, shown.column, kind, shown.message);
        show_place(in->text, (place){shown.line, shown.column});
    } else {
        say("%s: %s", kind, err->message);
    }
    return err->code == WEIR_INVALID ? EXIT_REFUSED : EXIT_FAILED;
}

static int compare_places(const void *left, const void *right)
{
    const weir_error *a = left, *b = right;
    if (a->line != b->line) return a->line - b->line;
    return a->column != b->column ? a->column - b->column : strcmp(a->message, b->message);
}

bool report_diagnostics(const document *in, diagnostics *found)
{
    if (found->count)
        qsort(found->items, (size_t)found->count, sizeof *found->items, compare_places);
    for (int i = 0; i < found->count; i++) report_failure(in, &found->items[i]);
    if (found->error_count > 1) say("%d errors", found->error_count);
    return !found->error_count;
}

exit_status print_result(str text)
{
    weir_error err;
    weir_status status = terminal_write(STDOUT_FILENO, text, "standard output", &err);
    return status == WEIR_OK || status == WEIR_CLOSED ? EXIT_FINISHED : report_failure(NULL, &err);
}
