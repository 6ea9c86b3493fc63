/* What failed requests mean for the other figures of their suite. An error is quick to give. */
#pragma once

#include "model/report.h"

/* Where more of the suite's requests fail, none of its `rows` is called improved. */
void requests_withhold_gains(Report *report, Span rows);

/* Whether the row says that most of the head's requests fail, and that is no finding of its own. */
bool requests_mostly_fail(const Comparison *row);
