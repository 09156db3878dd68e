#include "config/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <time.h>

#include "base/text.h"

#define MOST_HEAP_KIB (32 * 1024)
#define MOST_STEPS_ON_NOTHING 10000 /* every pattern is tried on empty text as it is loaded */
#define STEPS_BETWEEN_LOOKS 64

struct budget {
	unsigned steps;
	double deadline;
};

static double processor_seconds(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* PCRE2's own limit starts afresh at each position in the text, so it does not bound a search. */
static int spend(pcre2_callout_block *step, void *data)
{
	struct budget *budget = data;

	if (++budget->steps % STEPS_BETWEEN_LOOKS)
		return 0;
	return processor_seconds() > budget->deadline ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static pcre2_code *compile(const char *pattern, size_t length, struct error *err)
{
	PCRE2_UCHAR cause[200];
	PCRE2_SIZE offset;
	int code;

	if (length > PATTERN_MOST_BYTES) {
		error_record(err, 0, "the pattern is over the limit of %d bytes", PATTERN_MOST_BYTES);
		return NULL;
	}
	pcre2_code *compiled =
		pcre2_compile((PCRE2_SPTR)pattern, length, PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT,
			      &code, &offset, NULL);
	if (!compiled) {
		pcre2_get_error_message(code, cause, sizeof cause);
		error_record(err, 0, "not a valid regular expression: %s, at offset %zu", cause, offset);
	}
	return compiled;
}

int pattern_search(const char *pattern, size_t pattern_length, const char *text, size_t length, struct error *err)
{
	struct budget budget = { .deadline = processor_seconds() + PATTERN_MOST_SECONDS };
	pcre2_code *compiled = compile(pattern, pattern_length, err);

	if (!compiled)
		return error_result(err);

	pcre2_match_context *context = pcre2_match_context_create(NULL);
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	int found = PCRE2_ERROR_NOMEMORY;
	if (context && match) {
		pcre2_set_callout(context, spend, &budget);
		pcre2_set_heap_limit(context, MOST_HEAP_KIB);
		pcre2_set_match_limit(context, length ? UINT32_MAX : MOST_STEPS_ON_NOTHING);
		found = pcre2_match(compiled, (PCRE2_SPTR)text, length, 0, 0, match, context);
	}
	pcre2_match_data_free(match);
	pcre2_match_context_free(context);
	pcre2_code_free(compiled);
	if (found >= 0 || found == PCRE2_ERROR_NOMATCH)
		return found >= 0;
	return error_fail(err, "the pattern '%.100s' is over the limit of cost on %zu bytes of text", pattern, length);
}

static bool holds_any(const char *pattern, const char *const *pieces)
{
	for (; *pieces; pieces++)
		if (strstr(pattern, *pieces))
			return true;
	return false;
}

/* A pattern that matches empty text matches all text, unless it is tied to both ends or looks for an absence. */
int pattern_check(const char *pattern, size_t length, struct error *err)
{
	static const char *const starts[] = { "^", "\\A", "\\G", NULL }, *const ends[] = { "$", "\\z", "\\Z", NULL };
	static const char *const absences[] = { "(?!", "(?<!", "(?(", "(*", "\\B", NULL };
	int matches_empty = pattern_search(pattern, length, "", 0, err);

	if (matches_empty <= 0)
		return matches_empty;
	if (holds_any(pattern, absences) || (holds_any(pattern, starts) && holds_any(pattern, ends)))
		return 0;
	return error_fail(err, "the pattern '%.100s' matches any text, so it checks nothing", pattern);
}
