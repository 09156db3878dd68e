/* Finds the program in what a model wrote. */
#pragma once

#include "base/buf.h"
#include "language/language.h"

/* A zeroed struct is empty. */
struct draft {
	const struct language *language;
	struct buf code, tests, description;
};

/*
 * Understands a JSON object (bare, fenced or amid prose), fenced blocks amid prose, and bare code. `language` is the
 * one that was asked for, or NULL if any will do. The message of a failure is worded for the model.
 */
int reply_parse(const char *text, size_t length, const struct language *language, struct draft *draft,
		struct error *err);

void draft_free(struct draft *draft);

#define AUTO_DRAFT __attribute__((cleanup(draft_free)))
