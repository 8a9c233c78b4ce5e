/* Runs a Cleaner inside a program.
 *
 *   cc -I ../../include -o clean_lines clean_lines.c -L ../../build -Wl,-rpath,../../build -lweir
 */
#include <stdio.h>
#include <string.h>

#include <weir.h>

static const char CONFIG[] =
    "decoder: {type: grok, grok_entry: '%{IPV4:ip} took %{INT:ms:int} ms'}\n"
    "filters:\n"
    "- {type: bool, params: {conditions: ms >= 100}}\n";

int main(void)
{
    static const char *const LINES[] = {"192.0.2.14 took 250 ms", "192.0.2.15 took 3 ms",
                                        "192.0.2.16 took ages"};
    weir_cleaner *cleaner;
    weir_error err;
    weir_status status = weir_cleaner_new(CONFIG, NULL, &cleaner, &err);
    for (size_t i = 0; status == WEIR_OK && i < sizeof LINES / sizeof *LINES; i++) {
        weir_cleaned result;
        status = weir_cleaner_process(cleaner, LINES[i], strlen(LINES[i]), &result, &err);
        if (result.outcome == WEIR_RECORD_OK) puts(result.text);
        if (result.outcome == WEIR_RECORD_FAILED)
            fprintf(stderr, "line %zu: %s\n", i + 1, result.text);
    }
    if (status != WEIR_OK) fprintf(stderr, "error: %s\n", err.message);
    weir_cleaner_free(cleaner);
    return status != WEIR_OK;
}
