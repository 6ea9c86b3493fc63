#include "baseline/context.h"

#include "git/git.h"

void context_clear(BaselineContext *context) {
    timeline_free(context->timeline);
    sides_clear(&context->sides);
    revision_clear(&context->base);
    g_free(context->pin);
    g_ptr_array_unref(context->notes);
}

GStrv context_changed_since(const BaselineContext *context, const char *commit) {
    if (!context->sides.repo || !context->base.commit || same(commit, context->base.commit))
        return g_new0(char *, 1);
    return git_changed_files(context->sides.repo, commit, context->base.commit, "**/????????T??????Z-*.json",
                             NULL);
}
