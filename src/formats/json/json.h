/* What the parts of the json format share. Each line is an object, or an array of objects that each
 * become a row. */
#pragma once

#include "data/json_write.h"
#include "formats/format.h"
#include "formats/json/reader.h"

typedef struct json_config {
    const type *row;
    json_read_options reading;
    bool ignores_errors;
    int timestamps, null_keys;
    json_style style;
    const str *labels;
} json_config;

weir_status json_sniff(arena *a, const decode_request *request, str start, sniffed *out,
                       weir_error *err);
size_t json_decode(void *decoder, const decode_request *request, str bytes, bool at_end, arena *a,
                   buffer *out);
