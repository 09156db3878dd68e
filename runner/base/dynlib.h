/*
 * Libraries that are loaded on first use. Linking libcurl and libxml2 would add 7 ms to every start, more than a
 * whole sandbox costs.
 *
 *	static struct { DYNLIB_SLOT(curl_easy_init); } curl;
 *	static const struct dynlib_symbol symbols[] = { DYNLIB_SYMBOL(curl, curl_easy_init), { 0 } };
 */
#pragma once

#include "base/error.h"

struct dynlib_symbol {
	const char *name;
	void *slot;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a field
#define DYNLIB_SLOT(function) __typeof__(function) *(function)
#define DYNLIB_SYMBOL(table, function)       \
	{                                    \
#function, &(table).function \
	}

/* Loads the first of the NULL-terminated `sonames` that exists and fills every slot. Repeating it is cheap. */
int dynlib_load(const char *const *sonames, const struct dynlib_symbol *symbols, struct error *err);
