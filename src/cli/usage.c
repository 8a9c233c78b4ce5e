/* A command's help must fit 24 lines of 80 columns, which a test checks. */
#include "cli/usage.h"

#include <limits.h>

#include "cli/arguments.h"

const char TAGLINE[] = "clean, window and join streams and files";
const char EXIT_STATUSES[] =
    "Exit status: 0 finished, 1 failed, 2 refused, 3 finished with records set aside.";

const command_usage COMMANDS[COMMAND_COUNT] = {
    [COMMAND_RUN] = {"run", "JOB", 1, 1, COMPLETES_FILE,
                     "Run a Flink SQL script, or a Cleaner job in YAML",
                     "Checks a whole Flink SQL script, or a Cleaner job in YAML, and then runs it.",
                     "weir run hot-items.sql --threads 4 --set table.local-time-zone=Europe/Oslo"},
    [COMMAND_CLEAN] =
        {"clean", "CONFIG [FILE...]", 1, INT_MAX, COMPLETES_FILE, "Turn lines of text into JSON",
         "Passes each line of the files, or of standard input, through the decoder and\n"
         "filters of a Cleaner config, and writes JSON lines.",
         "weir clean nginx.yml access.log access.log.1.gz -o access.jsonl"},
    [COMMAND_SQL] =
        {"sql", "", 0, 0, COMPLETES_NOTHING, "Type SQL, and see the results",
         "Runs each statement as soon as it has its semicolon. An error does not end the\n"
         "shell, and Ctrl-C stops only the query. Statements may also be piped in.",
         "weir infer clicks.csv > tables.sql\n"
         "weir sql -i tables.sql\n"
         "weir sql -i tables.sql -e 'SELECT COUNT(*) FROM clicks'"},
    [COMMAND_INFER] =
        {"infer", "FILE", 1, 1, COMPLETES_FILE, "Print a CREATE TABLE for a CSV or JSON file",
         "Reads all of a file of CSV or JSON lines, which may be compressed, and prints a\n"
         "CREATE TABLE whose types fit every value.",
         "weir infer clicks.csv > tables.sql"},
    [COMMAND_TEST] =
        {"test", "DIR...", 1, INT_MAX, COMPLETES_FOLDER,
         "Run a job on local files, and compare its rows",
         "Runs a job with files in the place of all its tables, Kafka's and databases'\n"
         "too, and shows how its rows differ from DIR/expected/TABLE.jsonl. It reads\n"
         "DIR/input/TABLE.csv or TABLE.jsonl. The job is the .sql or .yml file in DIR or\n"
         "above it. Each folder below DIR that has input/ or expected/ is a case.",
         "mkdir -p tests/small/input && head clicks.csv > tests/small/input/clicks.csv\n"
         "weir test tests --update\n"
         "weir test tests"},
    [COMMAND_CHECK] =
        {"check", "JOB", 1, 1, COMPLETES_FILE, "List all that stops a job running; reads no input",
         "Lists everything that would stop a job from running, and says what would become\n"
         "of its saved state. It reads no input.",
         "weir check hot-items.sql --connect"},
    [COMMAND_EXPLAIN] = {"explain", "JOB", 1, 1, COMPLETES_FILE, "Show how a job would run",
                         "Prints the plan of each statement, as it would run.",
                         "weir explain hot-items.sql --set execution.runtime-mode=streaming"},
    [COMMAND_REJECTS] =
        {"rejects", "FILE...", 1, INT_MAX, COMPLETES_FILE,
         "Print the records that were set aside, as they came",
         "Prints the records in rejects files as they came in, each once and below their\n"
         "header, so that they can be mended and fed back in.",
         "weir rejects job.rejects.jsonl* --source clicks > retry.csv"},
    [COMMAND_STATE] = {"state", "DIR", 1, 1, COMPLETES_FOLDER,
                       "List and verify the checkpoints in a folder",
                       "Lists the checkpoints and savepoints in a folder, with the size of each\n"
                       "operator's state, and verifies them.",
                       "weir state hot-items.state"},
    [COMMAND_OPTIONS] = {"options", "", 0, 0, COMPLETES_NOTHING,
                         "List the settings, with their defaults",
                         "Lists what a script can SET, and --set can change.",
                         "weir options | grep -A2 memory"},
};

enum {
    RUN = 1 << COMMAND_RUN,
    CLEAN = 1 << COMMAND_CLEAN,
    SQL = 1 << COMMAND_SQL,
    INFER = 1 << COMMAND_INFER,
    REJECTS = 1 << COMMAND_REJECTS,
    TEST = 1 << COMMAND_TEST,
    CHECK = 1 << COMMAND_CHECK,
    EXPLAIN = 1 << COMMAND_EXPLAIN,
    STATE = 1 << COMMAND_STATE,
};

#define NO_VALUE .value = NULL, COMPLETES_NOTHING
#define WORD(name) .value = (name), COMPLETES_NOTHING
#define A_FILE .value = "FILE", COMPLETES_FILE
#define A_FOLDER .value = "DIR", COMPLETES_FOLDER

#define SETTING(key) .effect = FLAG_IS_SETTING, .setting = (key)
#define FIELD(name) .effect = FLAG_IS_FIELD, .field = offsetof(arguments, name)

const flag_usage FLAGS[] = {
    {"output", 'o', A_FILE, CLEAN, "Write to FILE, not to standard output", FIELD(output_path)},
    {"trace", 0, NO_VALUE, CLEAN, "Show each record after each filter", FIELD(traces)},
    {"connect", 0, NO_VALUE, CHECK, "Ask Kafka for the topics and permissions", FIELD(connects)},
    {"update", 0, NO_VALUE, TEST, "Record the job's rows as the expected ones", FIELD(updates)},
    {"job", 0, A_FILE, TEST, "Test this job, wherever it is", FIELD(job_path)},
    {"init", 'i', A_FILE, SQL, "Run this script first", FIELD(init_path)},
    {"execute", 'e', WORD("SQL"), SQL, "Run these statements, and exit", FIELD(statements)},
    {"encoding", 0, WORD("NAME"), INFER, "The file's character set, if it is not UTF-8",
     FIELD(encoding)},
    {"header", 0, NO_VALUE, INFER, "The CSV has a header, however it looks", FIELD(has_header)},
    {"no-header", 0, NO_VALUE, INFER, "It has none", FIELD(has_no_header)},
    {"source", 0, WORD("TEXT"), REJECTS, "Only those whose file or topic has TEXT in its name",
     FIELD(source_part)},
    {"error", 0, WORD("TEXT"), REJECTS, "Only those whose error has TEXT in it", FIELD(error_part)},
    {"keys", 0, NO_VALUE, REJECTS, "Put each Kafka message's key and a tab before it",
     FIELD(with_keys)},
    {"set", 0, WORD("KEY=VALUE"), RUN | CLEAN | SQL | TEST | CHECK | EXPLAIN | STATE,
     "Change a setting, whatever the script says", .effect = FLAG_SETS},
    {"threads", 0, WORD("N"), RUN | CLEAN | SQL, "Use N threads; the default is one for each core",
     SETTING("weir.threads")},
    {"group", 0, WORD("NAME"), RUN | CHECK | EXPLAIN,
     "Share the job with the other instances of that name", SETTING("weir.group")},
    {"rejects", 0, A_FILE, RUN | CLEAN | SQL,
     "Set bad records aside in FILE, not JOB.rejects.jsonl", SETTING("weir.rejects.path")},
    {"strict", 0, NO_VALUE, RUN | CLEAN, "Stop at the first bad record",
     SETTING("weir.rejects.strict")},
    {"stats", 0, NO_VALUE, RUN | CLEAN, "End with a summary of the job and each operator",
     SETTING("weir.stats")},
    {"ui", 0, WORD("[HOST:]PORT"), RUN | CLEAN, "Serve a dashboard, /metrics and /healthz",
     SETTING("weir.ui")},
    {"checkpoint-dir", 0, A_FOLDER, RUN | CHECK, "Take checkpoints in DIR, and resume from them",
     SETTING("execution.checkpointing.dir")},
    {"from", 0, .value = "PATH", COMPLETES_FILE, RUN | CHECK,
     "Start from this savepoint or checkpoint", SETTING("execution.state-recovery.path")},
    {"keep-state", 0, NO_VALUE, RUN | CHECK, "After an edit, carry over the state that still fits",
     SETTING("weir.state.keep")},
    {"fresh", 0, NO_VALUE, RUN | CHECK, "Start from the beginning, whatever checkpoints exist",
     SETTING("weir.state.fresh")},
    {"from-offsets", 0, NO_VALUE, RUN | CHECK,
     "Start with no state, from the Kafka groups' offsets", SETTING("weir.state.from-offsets")},
    {"drain", 0, NO_VALUE, RUN, "Close the open windows when stopped by a signal",
     SETTING("weir.state.drain")},
    {0},
};
