/* Rules that apply to nothing. */
#pragma once

#include "model/report.h"

/* Adds an issue for each key of a rule that has no effect on any row of a judged report. It is doubt if the
 * key would have tightened the gate and `head`, the head's config, does not mend it. A rule is not blamed if
 * it could be about something that the run left out. */
void rules_check(Report *report, const Plan *policy, const Plan *head);

/* What one shard or variant says of a rule holds only if all the others say so too. */
bool issue_is_of_one_part(const Issue *issue);

/* Adds to `whole` what all `parts` (Report) say, as final if they `are_all` that there are. */
void rules_merge_issues(Report *whole, const GPtrArray *parts, bool are_all);
