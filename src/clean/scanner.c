/* The tokens that conditions and expressions have in common. */
#include "clean/scanner.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

#define QUOTED_CHARACTERS 20

scanner scanner_of(setup *s, const config_node *source)
{
    scanner sc = {.setup = s, .source = source};
    scanner_move(&sc, source->text.data);
    return sc;
}

void scanner_move(scanner *sc, const char *at)
{
    if (!sc->has_failed) sc->at = at + strspn(at, " \t\r\n");
}

bool scanner_take(scanner *sc, const char *symbol)
{
    if (strncmp(sc->at, symbol, strlen(symbol)) != 0) return false;
    scanner_move(sc, sc->at + strlen(symbol));
    return true;
}

void scanner_expect(scanner *sc, const char *symbol)
{
    if (!scanner_take(sc, symbol)) scanner_refuse(sc, "expected '%s'", symbol);
}

str scanner_take_name(scanner *sc, const char *extra)
{
    str rest = str_slice(sc->source->text, (size_t)(sc->at - sc->source->text.data),
                         sc->source->text.size);
    size_t size = 0;
    for (size_t after = 0; size < rest.size; size = after) {
        int32_t next = utf8_read(rest, &after);
        bool is_sign = next == '_' || char_is_one_of(next, extra);
        if (!is_sign && !utf8_is_letter(next) && !(size && utf8_is_digit(next))) break;
    }
    scanner_move(sc, rest.data + size);
    return (str){rest.data, size};
}

bool scanner_enter(scanner *sc)
{
    if (++sc->depth > SCANNER_MAX_DEPTH)
        scanner_refuse(sc, "it nests over %d deep", SCANNER_MAX_DEPTH);
    return !sc->has_failed;
}

void scanner_refuse(scanner *sc, const char *format, ...)
{
    if (sc->has_failed) return;
    char cause[256];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    const config_node *source = sc->source;
    if (*sc->at)
        setup_refuse(sc->setup, source->at, "%s at \"%.*s\"", cause,
                     (int)utf8_head_size(str_of(sc->at), QUOTED_CHARACTERS), sc->at);
    else
        setup_refuse(sc->setup, source->at, "%s at the end", cause);
    sc->at = source->text.data + source->text.size;
    sc->has_failed = true;
}
