/* Bounds on input, set above real use. docs/limits.md lists them. */
#pragma once

enum {
    LIMIT_INPUT_BYTES = 256 << 20,          /* a result file or a report */
    LIMIT_OUTPUT_BYTES = 64 << 20,          /* what a benchmark prints, where results are read from it */
    LIMIT_UNREAD_OUTPUT_BYTES = 2000 << 20, /* what a build or a timed process prints */
    LIMIT_CONFIG_BYTES = 1 << 20,
    LIMIT_JSON_VALUES = 12000000, /* a parsed value takes 80 bytes or more */
    LIMIT_NESTING = 200,
    LIMIT_ROWS = 1000000, /* benchmarks times metrics */
    LIMIT_SIZED_FILES = 100000,
    LIMIT_NAME_BYTES = 4096,
    LIMIT_PATTERN_STEPS = 1000000, /* backtracking in one match */
    LIMIT_PATTERN_SECONDS = 3,     /* all matches in one text */
};
