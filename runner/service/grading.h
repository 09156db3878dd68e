/* A job's `tests`: what each is given, and whether it passed. The executor runs them. */
#pragma once

#include "base/buf.h"
#include "base/strv.h"
#include "config/schema.h"

struct test {
	struct buf input;
	bool has_input;	  /* otherwise it gets the job's */
	struct strv args; /* they follow the job's */
	json_t *expect;	  /* a matcher, with what is implied written out */
	bool ignores_trailing_space;
};

/* Owns all that it points to. A zeroed struct is a job without tests. */
struct tests {
	struct test *items;
	size_t count;
};

/* `tests` and `ignore_trailing_whitespace` of a job; and `tests` of its result. */
extern const struct field grading_fields[], grading_result_fields[];

/* Reads them from a job in normal form. */
int tests_from_json(struct tests *tests, const json_t *job, struct error *err);

/* As job_pack. */
void tests_pack(const struct tests *tests, struct buf *out);

void tests_free(struct tests *tests);

/* The result of a job's tests so far. */
struct grading {
	json_t *results;
	size_t passed;
	size_t kept_bytes; /* of output */
};

/* Judges a test's exec result and takes it over. Returns false if later tests should not run. */
bool grading_add(struct grading *grading, const struct test *test, json_t *result);

/* The whole job's result, which takes over those of its tests. */
json_t *grading_finish(struct grading *grading) NEVER_NULL;
