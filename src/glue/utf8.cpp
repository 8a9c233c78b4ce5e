/* All that weir takes from simdjson. */
#include "glue/utf8.h"

#include <simdjson.h>

bool glue_utf8_valid(const char *data, size_t size)
{
    return size == 0 || simdjson::validate_utf8(data, size);
}
