/*
 * The placeholders in a language's commands. docs/languages.md says what each one means. template_check refuses a wrong
 * one when the language is added, so filling them in cannot fail.
 */
#pragma once

#include "base/strv.h"
#include "config/limits.h"
#include "language/language.h"

/* All of it is borrowed. */
struct template_values {
	const struct language *language;
	const char *tool, *source, *build;
	const char *entry;			 /* NULL for the source's name without its extension */
	const struct strv *other_sources, *args; /* either may be NULL */
	const struct limits *limits;
};

/* Adds the words, which may be NULL, with their placeholders filled in. Other braces stay as they are. */
void template_fill(const char *const *words, const struct template_values *values, struct strv *filled);

/* Fails for a word that holds what looks like a placeholder, and is none. */
int template_check(const char *word, struct error *err);
