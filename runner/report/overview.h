/* What a report says first: how each impact stands against the promises, and the causes, worst first. */
#pragma once

#include "report/record.h"

#define IMPACT_COUNT 6

/* Where a promise stands. Worst first. */
enum standing {
	STANDING_BROKEN,
	STANDING_UNPROVEN,
	STANDING_ACCEPTED, /* broken, but only in ways that the baseline accepts */
	STANDING_KEPT,
	STANDING_UNPROMISED,
	STANDING_UNTESTED,
	STANDING_COUNT,
};

struct standing_style {
	const char *word;
	enum tone tone;
};

extern const struct standing_style standing_styles[STANDING_COUNT];

struct impact_tally {
	const char *name, *meaning;
	const char *verb; /* what befell the things that a breach reached; NULL if figures say more than names */
	size_t held, breached, unjudged;
	size_t broken; /* those of the breached that were promised */
	enum standing standing;
};

struct cause_entry {
	const char *id, *title, *impact, *severity;
	const char *remedy; /* or NULL */
	json_t *cases;	    /* their names; first come the `failing`, which are promised and not accepted */
	size_t failing;
	json_t *reached;	/* the paths, calls and the like, those of the worst case first; may be empty */
	const char *label;	/* for what cause_evidence gives: "leaked", "seen" and so on */
	const json_t *worst;	/* the record of its first case, or NULL */
	enum standing standing; /* broken, accepted or unpromised */
};

/* It borrows from the results that it was read from, and owns only its arrays. */
struct overview {
	const json_t *results;
	struct impact_tally impacts[IMPACT_COUNT];
	struct cause_entry *causes;
	size_t cause_count;
};

/* Takes results that report_summarise has seen. */
struct overview overview_read(const json_t *results);
void overview_free(struct overview *overview);

#define AUTO_OVERVIEW __attribute__((cleanup(overview_free)))

size_t overview_count(const struct overview *overview, enum standing standing);

/* Appends such as "Promises broken (profile container): 3 causes to fix", and returns its tone. */
enum tone overview_headline(struct buf *out, const struct overview *overview);

/* Appends such as "Accepted by the baseline (3 causes)", to stand over the causes of one standing. */
void overview_causes_heading(struct buf *out, const struct overview *overview, enum standing standing);

/* Appends such as "hardening, 28 cases", and how many are failing if only some are. */
void cause_extent(struct buf *out, const struct cause_entry *cause);

/* Appends the first few things that were reached or, if there are none, what its worst case showed. */
void cause_evidence(struct buf *out, const struct cause_entry *cause);
