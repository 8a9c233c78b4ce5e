/* The tokens and the refusals that both halves of the parser use. */
#include "clean/grok/syntax.h"

#include <ctype.h>
#include <stdarg.h>

void syntax_report(const parser *p, const char *format, ...)
{
    char cause[sizeof p->whole->err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    str name = p->definition->name;
    while (!p->definition->at.line && p->outer) p = p->outer;
    error_set(p->whole->err, WEIR_INVALID, p->definition->at, "%s%.*s%s%s", name.size ? "in " : "",
              STR_ARG(name), name.size ? ", " : "", cause);
}

weir_status syntax_take_until(parser *p, char end, str *out)
{
    const char *found = memchr(p->rest.data, end, p->rest.size);
    if (!found) return syntax_refuse(p, "a %c is missing", end);
    *out = syntax_advance(p, (size_t)(found - p->rest.data));
    syntax_advance(p, 1);
    return WEIR_OK;
}

int32_t syntax_take_number(parser *p, int base, int least, int most)
{
    int32_t number = 0;
    int count = 0;
    for (int next; count < most && isxdigit(next = syntax_peek(p)); count++) {
        int digit = isdigit(next) ? next - '0' : tolower(next) - 'a' + 10;
        if (digit >= base) break;
        number = number * base + digit;
        syntax_advance(p, 1);
    }
    return count < least ? -1 : number;
}

void syntax_pass_quoting(parser *p)
{
    while (syntax_take(p, p->is_quoting ? "\\E" : "\\Q")) p->is_quoting = !p->is_quoting;
}
