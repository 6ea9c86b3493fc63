/* Puts files of a build's scratch folder into the lists of a command's environment. */
#pragma once

#include "build/build.h"

/* Each gives the environment with `path` first in a list: any list of paths, or that of preloaded libraries.
 */
GStrv environment_with_path(const Build *build, GStrv env, const char *list, const char *path);
GStrv environment_with_preload(const Build *build, GStrv env, const char *path);
