#include "connectors/bytes/plan.h"

#include "base/charset.h"

byte_plan byte_plan_of(const connector_request *request, const char *target)
{
    const option *encoding = connector_option(request, "encoding");
    if (encoding && !charset_is_known(encoding->value)) {
        diagnostics_refuse(request->found, encoding->value_at,
                           "unknown encoding '%s'; iconv --list shows the names", encoding->value);
    }
    const format *f = request->format.format;
    return (byte_plan){{request->table, .description = connector_describe(request, target),
                        .is_changelog = f && f->is_changelog},
                       request->format,
                       .encoding = encoding ? encoding->value : NULL};
}

sink_kind byte_plan_check_sink(const connector_request *request)
{
    const option *encoding = connector_option(request, "encoding");
    if (encoding && !charset_is_utf8(encoding->value))
        diagnostics_refuse(request->found, encoding->value_at, "output is always UTF-8, not '%s'",
                           encoding->value);
    const format *f = request->format.format;
    const char *why = f && f->why_unwritable ? f->why_unwritable(request->format.config) : NULL;
    if (why)
        diagnostics_refuse(request->found, connector_option(request, "format")->value_at, "%s",
                           why);
    return f && f->is_changelog ? SINK_RETRACT : SINK_APPEND;
}
