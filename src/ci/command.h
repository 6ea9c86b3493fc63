/* The commands that people write in comments. */
#pragma once

#include "base/common.h"

/* Starts each comment of benchgate's own, and such a comment is never a command. */
#define OWN_COMMENT_PREFIX "<!-- benchgate"

typedef enum {
    COMMAND_NONE,
    COMMAND_APPROVE,
    COMMAND_RUN,
    COMMAND_ACCEPT,
    COMMAND_BISECT,
    COMMAND_HELP,
    COMMAND_UNKNOWN,
} CommandKind;

/* For the `command` output; NULL for none and for unknown. */
extern const char *const command_words[];

typedef struct {
    CommandKind kind;
    char *argument; /* a commit in lower case, a glob or a reason; or NULL */
    char *problem;  /* why it cannot be obeyed: a sentence in which `backticks` mark code; or NULL */
} CommentCommand;

/* A command is a whole comment, whatever its letter case, spacing and line ends. One among other text has a
 * problem; one that is quoted or in a code block is none. `body` may be NULL. */
CommentCommand command_parse(const char *body, const char *approval_phrase);

void command_clear(CommentCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommentCommand, command_clear)
