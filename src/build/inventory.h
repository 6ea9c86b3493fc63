/* What the two sides' trees hold, so that a file from elsewhere can be traced back to one of them. */
#pragma once

#include "build/build.h"

typedef struct Inventory Inventory;

/* The trees are read when the first question needs them. Dependencies that they hold are left out. */
Inventory *inventory_new(const Build *base, const Build *head);
void inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)

/* Paths from the root of the files that either tree has with that name or size. Never NULL. */
const GPtrArray *inventory_named(Inventory *inventory, const char *name);
const GPtrArray *inventory_sized(Inventory *inventory, size_t bytes);

/* Those that are not the same in both, and that no build wrote. */
const GPtrArray *inventory_changes(Inventory *inventory);

/* Whether the sides differ in that file, or only one has it. */
bool inventory_differs(const Inventory *inventory, const char *relative);

/* Whether a folder is a Python environment, or holds other dependencies that were installed. */
bool folder_holds_dependencies(const char *path);
