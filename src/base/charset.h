/* Character sets other than UTF-8, as iconv names them, and the marks that tell of them. */
#pragma once

#include <iconv.h>

#include "base/str.h"

typedef struct byte_order_mark {
    size_t size;         /* 0 if there is none */
    const char *charset; /* NULL likewise */
    bool may_follow;     /* the text is so short that it could yet become one */
} byte_order_mark;

byte_order_mark byte_order_mark_of(str start);

/* The text after the mark of UTF-8, if it begins with one. */
str without_utf8_mark(str text);

/* A converter to UTF-8, or NULL with errno set. */
iconv_t charset_open(const char *charset);

bool charset_is_known(const char *charset);
bool charset_is_utf8(const char *charset);
