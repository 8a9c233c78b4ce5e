/* The iptolong filter turns a dotted IPv4 address into its number. */
#include "clean/setup.h"
#include "data/swar.h"

#define LONGEST_ADDRESS_BYTES 15

typedef struct fields {
    weir_key from, to;
} fields;

static void *init(setup *s)
{
    fields made = {setup_field(s, "field"), setup_new_field(s)};
    return arena_copy(s->arena, &made, sizeof made);
}

/* -1 if it is no address. Groups vary in length, so no branch depends on that. */
static int64_t parse_address(str text)
{
    if (text.size > LONGEST_ADDRESS_BYTES) return -1;
    chunk bytes = chunk_load(text.data, text.size);
    unsigned end = 1U << text.size, ends = chunk_mask(bytes == '.', text.size) | end;
    unsigned wrong = (ends | chunk_mask(chunk_between(bytes, '0', '9'), text.size)) != 2 * end - 1;
    char digits[2 * CHUNK_BYTES] = {0};
    chunk_store(digits, bytes & 15);

    uint32_t address = 0;
    unsigned start = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++, ends &= ends - 1) {
        unsigned stop = (unsigned)__builtin_ctz(ends | end), size = stop - start;
        /* The group's last digit moves to the third byte, with zeros before its first. */
        uint32_t group = swar_load_half(digits + start) << (8 * (3 - size) & 31);
        group = (group & 0xff) * 100 + (group >> 8 & 0xff) * 10 + (group >> 16 & 0xff);
        wrong |= (size - 1 > 2) | (group > 255);
        address = address << 8 | group;
        start = stop + 1;
    }
    return wrong || ends ? -1 : (int64_t)address;
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    (void)local;
    const fields *f = state;
    str text;
    weir_outcome outcome;
    if (!record_text(r, f->from, &text, &outcome)) return outcome;
    if (!text.size) return WEIR_RECORD_OK;
    int64_t address = parse_address(text);
    if (address < 0) return record_fail_field(r, f->from, "not an IPv4 address");
    record_set(r, f->to, json_of_integer(address));
    return WEIR_RECORD_OK;
}

const weir_plugin IPTOLONG_FILTER = {BUILT_IN("iptolong", "field", "new_field", "newField"), init,
                                     .filter = filter};
