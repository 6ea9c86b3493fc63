/* The tags of a repository. */
#pragma once

#include "base/common.h"

/* From the name of each tag to the id of what it marks. If it `asks_origin` and origin answers, origin's tags
 * are added, and replace the clone's of the same name. Never NULL. */
GHashTable *git_tags(const char *dir, bool asks_origin);
