/* Floating-point text, on std::from_chars and std::to_chars. */
#include "glue/floats.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace
{

/* from_chars reports both ends of the range alike. The place of the first digit tells which. */
bool is_below_one(const char *at, const char *end)
{
    const char *mark = std::find_if(at, end, [](char c) { return c == 'e' || c == 'E'; });
    const char *first = std::find_if(at, mark, [](char c) { return c >= '1' && c <= '9'; });
    int32_t exponent = 0;
    if (mark != end &&
        std::from_chars(mark + 1 + (mark[1] == '+'), end, exponent).ec != std::errc())
        return mark[1] == '-';
    return std::find(at, mark, '.') - first + exponent <= 0;
}

template <typename T> bool parse(const char *data, size_t size, T *out)
{
    auto [end, error] = std::from_chars(data, data + size, *out);
    if (end != data + size) return false;
    if (error != std::errc::result_out_of_range) return error == std::errc();
    *out = data[0] == '-' ? -T(0) : T(0);
    return is_below_one(data, end);
}

template <typename T> char *write(char *out, T number)
{
    char *limit = out + GLUE_FLOAT_MAX_BYTES;
    char *end = std::to_chars(out, limit, number, std::chars_format::scientific).ptr;
    /* Java gives at least two digits, and among the smallest numbers the second is not a zero. */
    if (std::fpclassify(number) == FP_SUBNORMAL && std::find(out, end, '.') == end)
        return std::to_chars(out, limit, number, std::chars_format::scientific, 1).ptr;
    return end;
}

} // namespace

bool glue_parse_double(const char *data, size_t size, double *out)
{
    return parse(data, size, out);
}

bool glue_parse_float(const char *data, size_t size, float *out)
{
    return parse(data, size, out);
}

char *glue_write_double(char *out, double number)
{
    return write(out, number);
}

char *glue_write_float(char *out, float number)
{
    return write(out, number);
}
