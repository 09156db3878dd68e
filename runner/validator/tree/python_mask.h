/* A pass over Python before its grammar sees it, because the grammar and the interpreter split text differently. */
#pragma once

#include "validator/analysis.h"

/*
 * Reads Python's lexical structure as the interpreter does, and gives a text of the same length in which nothing is
 * left for the grammar to read differently: no comments, nothing in strings but their expressions, no line breaks
 * within a statement and no tabs. Tells the unit of comments and of lexical errors.
 */
char *python_mask(struct unit *unit);
