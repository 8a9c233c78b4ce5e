#include "base/charset.h"

#define UTF8_MARK "\xef\xbb\xbf"

byte_order_mark byte_order_mark_of(str start)
{
    static const char *const MARKS[][2] = {
        {UTF8_MARK, "UTF-8"}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++) {
        str mark = str_of(MARKS[i][0]);
        if (str_starts_with(start, mark)) return (byte_order_mark){mark.size, MARKS[i][1], false};
        if (str_starts_with(mark, start)) return (byte_order_mark){.may_follow = true};
    }
    return (byte_order_mark){0};
}

str without_utf8_mark(str text)
{
    return str_starts_with(text, STR(UTF8_MARK)) ? str_slice(text, strlen(UTF8_MARK), text.size)
                                                 : text;
}

iconv_t charset_open(const char *charset)
{
    iconv_t converter = iconv_open("UTF-8", charset);
    return (intptr_t)converter == -1 ? NULL : converter;
}

bool charset_is_known(const char *charset)
{
    iconv_t converter = *charset ? charset_open(charset) : NULL;
    return converter && iconv_close(converter) == 0;
}

bool charset_is_utf8(const char *charset)
{
    return strcasecmp(charset, "UTF-8") == 0 || strcasecmp(charset, "UTF8") == 0;
}
