/* Sees both sides run one installed copy of the project, outside either tree. */
#pragma once

#include "build/tree.h"

/* Makes Python keep this side's bytecode apart, which also lists every module that it loads. */
GStrv with_module_list(GStrv env, const Tree *tree);
void forget_module_list(const Tree *tree);

/* A module of this project that both sides have loaded from the same file, or NULL. */
char *module_of_both_sides(const Tree *base, const Tree *head, const Suite *suite);

/* The program that the suite's command starts, or NULL if that is not plain. */
char *suite_program(const Tree *tree, const Suite *suite);

/* "PATH<newline>CHECKSUM" for each program or library outside the tree that has been written since the tree
 * was made, and that the command names or could find on a search path. */
GStrv outside_programs(const Tree *tree, const Suite *suite);

/* The path of a program that has other contents in two such lists, or NULL. `earlier` may be NULL. */
char *overwritten_program(char *const *earlier, char *const *now);
