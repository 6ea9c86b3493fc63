/* The error for a command of the project's own that failed. On the base, that is no fault of the change. */
#pragma once

#include "base/common.h"
#include "model/words.h"

#define RUN_ERROR (run_error_quark())
GQuark run_error_quark(void);

typedef enum {
    RUN_ERROR_FAILED,
    RUN_ERROR_NO_RESULTS, /* it succeeded but printed no known format, so timing it is an option */
    RUN_ERROR_CUT_SHORT,  /* it failed, after it had given results that can be read */
} RunErrorCode;

typedef struct {
    Side side;
    const char *command;
    const char *output; /* the end of what it printed, or NULL */
    const char *reason; /* the message without its side: "build exited with status 2" */
} RunDetails;

/* Sets `error` and returns false. `format` gives the reason, and the message is "the head's REASON". */
bool fail_run(GError **error, RunErrorCode code, RunDetails details, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* NULL for any other kind of error, and for none. */
const RunDetails *run_error_details(const GError *error);

/* The message, then the command and its output, indented. These are not yet safe to print. */
char *error_text(const GError *error);
char *message_with_output(const char *message, const char *command, const char *output);
