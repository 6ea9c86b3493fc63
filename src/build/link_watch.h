/* Has the links of a side's commands recorded, so that they can be repeated. src/inject does the recording.
 */
#pragma once

#include "build/build.h"

/* When a link was made: by `setup` or `build`, or by a suite's own command in its warm-up. */
typedef enum { LINKED_IN_BUILD, LINKED_IN_RUN, LINK_TIME_COUNT } LinkTime;

/* Puts the hook and the stand-in in the build's scratch folder. Without them no link is seen, and nothing
 * else changes. */
void link_watch_install(const Build *build);

/* These add to a command's environment, if the watch is installed. The first records its links, and the
 * second gives Go's linker the packages of link_watch_go_packages. */
GStrv link_watch_environment(const Build *build, LinkTime time, GStrv env);
GStrv link_watch_go_environment(const Build *build, GStrv env);

/* The folder of those records, and that file. */
char *link_watch_records(const Build *build, LinkTime time);
char *link_watch_go_packages(const Build *build);
