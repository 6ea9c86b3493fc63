/* A stamp is a digest of all that a BuildSpec says of how a tree is to be made. */
#pragma once

#include "build/build.h"

char *stamp_of(const BuildSpec *spec);

/* Whether a tree with that stamp, which may be NULL, has all that `spec` asks for. */
bool stamp_covers(const char *stamp, const BuildSpec *spec);

bool spec_watches_links(const BuildSpec *spec);
