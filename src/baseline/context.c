#include "baseline/context.h"

#include "git/git.h"

void survey_clear(Survey *survey) {
    timeline_free(survey->timeline);
    sides_clear(&survey->sides);
    revision_clear(&survey->base);
    g_free(survey->pin);
    g_ptr_array_unref(survey->notes);
}

GStrv survey_changed_since(const Survey *survey, const char *commit) {
    if (!survey->sides.repo || !survey->base.commit || same(commit, survey->base.commit))
        return g_new0(char *, 1);
    return git_changed_files(survey->sides.repo, commit, survey->base.commit, "**/????????T??????Z-*.json",
                             NULL);
}
