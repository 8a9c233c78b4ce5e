/* Works out from the first lines of a CSV input what its table does not say: whether it has a
 * header, with titles above it and the columns in another order, and which separator it uses. */
#include <stdio.h>

#include "base/name_index.h"
#include "formats/csv/csv.h"
#include "formats/lines.h"

#define SAMPLE_RECORDS 32
#define NOT_FOUND UINT32_MAX

/* A record of the sample, split with one separator. */
typedef struct sample_row {
    csv_record record;
    str *fields; /* unquoted; none if it is malformed */
    uint32_t field_count;
    bool fits;    /* it has a field for each column */
    bool is_data; /* and each can be read */
} sample_row;

/* The sample as one separator splits it. */
typedef struct reading {
    csv_syntax syntax;
    sample_row rows[SAMPLE_RECORDS];
    int row_count, fit_count, data_count;
} reading;

typedef struct sniffer {
    arena *arena;
    const decode_request *request;
    const csv_config *config;
    const type *row;
    str start;
} sniffer;

static void judge_row(const sniffer *s, sample_row *row)
{
    uint32_t columns = (uint32_t)s->row->field_count, count = row->field_count;
    row->fits = count == columns || (count == columns + 1 && !row->fields[columns].size);
    row->is_data = row->fits;
    for (uint32_t i = 0; i < columns && row->is_data; i++) {
        value unused;
        row->is_data =
            !csv_convert(s->arena, s->config, s->row->fields[i].type, row->fields[i], &unused);
    }
}

/* A spreadsheet pads a title, and the empty row below it, to the width of the table. */
static bool could_be_title(const sample_row *row)
{
    if (!row->is_data) return true;
    for (uint32_t i = 1; i < row->field_count; i++)
        if (row->fields[i].size) return false;
    return row->field_count > 1;
}

/* With no other separator to weigh this one against, the first plain record settles everything. */
static const reading *read_sample(const sniffer *s, str separator, bool has_rivals)
{
    reading *r = ARENA_NEW(s->arena, reading, 1);
    r->syntax = s->config->dialect.syntax;
    r->syntax.separator = separator;
    size_t limit = s->request->max_record_bytes;
    for (uint32_t at = 0, next; at < s->start.size && r->row_count < SAMPLE_RECORDS; at = next) {
        csv_record record = csv_split(&r->syntax, s->start, at, true, limit, NULL, 0);
        next = record.next;
        if (record.shape == CSV_NO_RECORD) continue;
        sample_row *row = &r->rows[r->row_count++];
        row->record = record;
        if (record.shape != CSV_FIELDS) continue;
        row->field_count = record.field_count;
        row->fields = ARENA_ARRAY(s->arena, str, row->field_count);
        uint32_t *marks = ARENA_ARRAY(s->arena, uint32_t, row->field_count);
        csv_split(&r->syntax, s->start, at, true, limit, marks, row->field_count);
        for (uint32_t i = 0; i < row->field_count; i++) {
            str written = csv_field(s->start.data, record.text.data, marks, i, separator.size);
            row->fields[i] = csv_unquote(s->arena, &r->syntax, written);
        }
        judge_row(s, row);
        r->fit_count += row->fits;
        r->data_count += row->is_data;
        if (!has_rivals && !could_be_title(row) && row->fields[row->field_count - 1].size) break;
    }
    return r;
}

/* The field that holds a column's name. One in the same letter case is preferred. */
static uint32_t find_name(const name_index *fields, str name, bool *is_repeated)
{
    uint32_t found = NOT_FOUND;
    int best = 0;
    *is_repeated = false;
    for (int i = NO_NAME; name_index_next(fields, name, &i);) {
        int likeness = 1 + str_equal(fields->names[i], name);
        if (likeness < best) continue;
        *is_repeated = likeness == best;
        best = likeness;
        found = (uint32_t)i;
    }
    return found;
}

/* How a row compares with the table's column names. */
typedef struct naming {
    uint32_t *field_of_column;
    int named_count;
    const char *missing, *repeated; /* a column of each kind, or NULL */
    bool is_in_order;
} naming;

static naming find_names(const sniffer *s, const sample_row *row)
{
    naming n = {ARENA_ARRAY(s->arena, uint32_t, s->row->field_count), .is_in_order = true};
    name_index fields = {0};
    for (uint32_t i = 0; i < row->field_count; i++)
        name_index_add(s->arena, &fields, str_trim(row->fields[i]));
    for (int i = 0; i < s->row->field_count; i++) {
        const char *name = s->row->fields[i].name;
        bool is_repeated;
        uint32_t index = n.field_of_column[i] = find_name(&fields, str_of(name), &is_repeated);
        if (is_repeated) n.repeated = name;
        if (index == NOT_FOUND && !n.missing) n.missing = name;
        n.named_count += index != NOT_FOUND;
        n.is_in_order &= index == NOT_FOUND || index == (uint32_t)i;
    }
    return n;
}

static size_t line_of(const sniffer *s, const sample_row *row)
{
    return 1 + lines_count(str_slice(s->start, 0, (size_t)(row->record.text.data - s->start.data)));
}

/* The first row above the data that names at least `enough` columns, or NULL. */
static const sample_row *find_header(const sniffer *s, const reading *r, int enough, naming *names)
{
    for (const sample_row *row = r->rows; row < r->rows + r->row_count; row++) {
        *names = find_names(s, row);
        if (names->named_count >= enough) return row;
        if (!could_be_title(row)) break;
    }
    return NULL;
}

/* Whether the row is typed with a space after each separator. */
static bool is_spaced(const sample_row *row)
{
    for (uint32_t i = 1; i < row->field_count; i++)
        if (!str_starts_with(row->fields[i], STR(" "))) return false;
    return row->field_count > 1;
}

static weir_status adopt_header(const sniffer *s, const reading *r, const sample_row *header,
                                const naming *names, sniffed *out, weir_error *err)
{
    size_t line = line_of(s, header);
    if (names->repeated)
        return fail(err, WEIR_BAD_DATA, "the header on line %zu names column '%s' twice", line,
                    names->repeated);
    /* A last name that is empty stays a field only if the rows below fill it. */
    uint32_t count = header->field_count;
    bool fills_last = false;
    for (const sample_row *row = header; row < r->rows + r->row_count; row++)
        fills_last |= row->field_count >= count && row->fields[count - 1].size;
    csv_dialect dialect = {r->syntax, count - (!fills_last && count > 1), names->field_of_column,
                           true};
    dialect.syntax.skips_spaces = is_spaced(header);
    out->dialect = arena_copy(s->arena, &dialect, sizeof dialect);
    out->skip_bytes = header->record.next;
    if (header > r->rows) {
        out->notice = arena_printf(s->arena, "skipped %zu title line%s above the header", line - 1,
                                   line == 2 ? "" : "s");
    }
    return WEIR_OK;
}

/* Whether some column that is not text finds a value in its place, which no name would be. */
static bool holds_typed_value(const sniffer *s, const sample_row *row)
{
    for (uint32_t i = 0; i < MIN(row->field_count, (uint32_t)s->row->field_count); i++) {
        const type *t = s->row->fields[i].type;
        value read;
        if (t->storage < STORAGE_TEXT && t->kind != TYPE_BOOLEAN &&
            !csv_convert(s->arena, s->config, t, row->fields[i], &read) && !read.is_null)
            return true;
    }
    return false;
}

/* A header that lacks a column is read as a record. That is refused if it shows that the fields are
 * not where the table expects them. */
static weir_status check_partial_header(const sniffer *s, const reading *r, sniffed *out,
                                        weir_error *err)
{
    naming names;
    const sample_row *header = find_header(s, r, (s->row->field_count + 1) / 2, &names);
    if (!header || holds_typed_value(s, header)) return WEIR_OK;
    const char *message =
        arena_printf(s->arena, "line %zu looks like a header, but does not name column '%s'",
                     line_of(s, header), names.missing);
    if (header->is_data || (header->fits && names.is_in_order)) {
        out->notice = arena_printf(s->arena, "%s, so it is read as a record", message);
        return WEIR_OK;
    }
    return fail(err, WEIR_BAD_DATA, "%s; make the table and the header agree", message);
}

static const char *separator_name(const reading *r)
{
    return r->syntax.separator.data[0] == '\t' ? "\\t" : r->syntax.separator.data;
}

/* The first reading stands unless another fits most rows and reads them better. */
static weir_status choose_reading(const reading **readings, int count, const reading **chosen,
                                  weir_error *err)
{
    const reading *usual = *chosen = readings[0];
    for (int i = 1; i < count; i++) {
        const reading *r = readings[i];
        if (r->fit_count * 2 < r->row_count ||
            r->fit_count + r->data_count <= usual->fit_count + usual->data_count)
            continue;
        if (*chosen != usual) {
            return fail(
                err, WEIR_BAD_DATA,
                "the fields could be separated by '%s' or by '%s'; set 'csv.field-delimiter'",
                separator_name(*chosen), separator_name(r));
        }
        *chosen = r;
    }
    return WEIR_OK;
}

static bool has_later_text(const type *row)
{
    for (int i = 1; i < row->field_count; i++)
        if (type_is_text(row->fields[i].type)) return true;
    return false;
}

static weir_status sniff(arena *a, const decode_request *request, str start, sniffed *out,
                         weir_error *err)
{
    static const char *const OTHER_SEPARATORS[] = {";", "\t", "|"};
    const csv_config *config = request->config;
    const csv_syntax *syntax = &config->dialect.syntax;
    sniffer s = {a, request, config, request->row, start};
    *out = (sniffed){0};

    const reading *readings[1 + COUNT_OF(OTHER_SEPARATORS)];
    int count = 1;
    for (size_t i = 0; i < COUNT_OF(OTHER_SEPARATORS) && !config->separator_is_declared; i++) {
        int other = (unsigned char)OTHER_SEPARATORS[i][0];
        if (other != syntax->quote && other != syntax->escape && start.size &&
            memchr(start.data, other, start.size))
            readings[count++] = read_sample(&s, str_of(OTHER_SEPARATORS[i]), true);
    }
    readings[0] = read_sample(&s, syntax->separator, count > 1);
    for (int i = 0; i < count; i++) {
        naming names;
        const sample_row *header = find_header(&s, readings[i], s.row->field_count, &names);
        if (header) return adopt_header(&s, readings[i], header, &names, out, err);
    }

    const reading *chosen;
    TRY(choose_reading(readings, s.row->field_count > 1 ? count : 1, &chosen, err));
    csv_dialect dialect = config->dialect;
    dialect.syntax = chosen->syntax;
    out->dialect = arena_copy(a, &dialect, sizeof dialect);
    /* Lines that do not fit may be titles, unless they could be short rows that are to be kept. */
    out->wants_more =
        !chosen->fit_count && chosen->row_count < (config->ignores_errors ? 1 : SAMPLE_RECORDS);
    if (chosen->rows[0].is_data && is_spaced(chosen->rows) && has_later_text(s.row))
        out->notice = "a space follows each separator, and stays in the text; LTRIM removes it";
    return check_partial_header(&s, chosen, out, err);
}

/* A folder may hold thousands of files, so of all that sniffing allocates only the result is kept.
 */
weir_status csv_sniff(arena *a, const decode_request *request, str start, sniffed *out,
                      weir_error *err)
{
    csv_dialect *dialect = ARENA_NEW(a, csv_dialect, 1);
    uint32_t *field_of_column = ARENA_ARRAY(a, uint32_t, request->row->field_count);
    arena_mark mark = arena_save(a);
    TRY(sniff(a, request, start, out, err));
    *dialect = *(const csv_dialect *)out->dialect;
    dialect->field_of_column = memcpy(field_of_column, dialect->field_of_column,
                                      request->row->field_count * sizeof(uint32_t));
    out->dialect = dialect;
    char notice[sizeof err->message];
    snprintf(notice, sizeof notice, "%s", out->notice ? out->notice : "");
    arena_rewind(a, mark);
    if (out->notice) out->notice = arena_cstring(a, str_of(notice));
    return WEIR_OK;
}
