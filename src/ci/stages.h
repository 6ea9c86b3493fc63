/* The work of the measure and publish stages. */
#pragma once

#include "ci/target.h"
#include "gate/run.h"
#include "model/report.h"

/* A request with the job's config, variant and shard, and the target's policy and filter, but no sides. */
bool measure_request(const CiJob *job, const Target *target, RunOptions *request, GError **error);

/* The folder of kept builds, or NULL if the job must have nothing to do with them. */
const char *measure_cache_folder(const CiJob *job);

/* Always gives a report, about `sha` even where GitHub's merge of it was measured. */
Report *measure_gate(CiJob *job, Target *target);

/* A report that holds only the reason why the target could not be judged. */
Report *report_of_error(const Target *target, const GError *error);

/* The parts, once each is known to be about the target's commits and made under its policy. Their verdicts
 * are still their own. */
GPtrArray *verified_reports(const CiJob *job, const Target *target, GError **error);

/* Judges the parts again, with the pull request's acceptance, and delivers the result, which it returns. What
 * GitHub does not take is left in the job's `undelivered`. */
Report *publish_parts(CiJob *job, const Target *target, GPtrArray *parts);

/* Says that the gate is waiting, and for what. */
void publish_wait(CiJob *job, const Target *target);

/* For a matrix: a JSON list with an id, a variant and a shard for each job. */
char *parts_matrix(const Plan *policy, Task task);

/* The file or folder that --report names, or the default folder. */
char *parts_place(const CiJob *job);

/* Writes this job's part, and sets the `report` output. */
bool parts_write(const CiJob *job, const char *text, GError **error);

/* The paths of all the parts that arrived, which may be none. */
GPtrArray *parts_find(const CiJob *job, GError **error);

/* Makes this job's part, as text. */
typedef char *(*PartMaker)(const CiJob *job, const Target *target, GError **error);

/* The texts of the parts: in a job that measures, its own, which is also written; otherwise those that
 * arrived. */
GPtrArray *parts_of_job(const CiJob *job, const Target *target, PartMaker make, GError **error);

/* Does this job's stages. */
bool search_commits(CiJob *job, Target *target, GError **error);

/* Does this job's stages. Only publishing writes to the data branch. */
bool merges_refresh(CiJob *job, Target *target, GError **error);
