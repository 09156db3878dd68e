#include "config/matcher.h"

#include "base/json.h"
#include "base/text.h"
#include "config/pattern.h"

/* Three values, so that `not` cannot turn a missing or ill-typed field into a pass. "And" is the least of two. */
enum answer {
	NO,
	UNDECIDED,
	YES
};

struct match {
	json_t *mismatches; /* NULL inside an operator, which reports itself as a whole */
	struct buf *path;
	struct error *err;
	bool *too_costly;
};

static enum answer check(struct match match, const json_t *matcher, const json_t *actual);

static enum answer from_bool(bool holds)
{
	return holds ? YES : NO;
}

static enum answer both(enum answer a, enum answer b)
{
	return a < b ? a : b;
}

static enum answer either(enum answer a, enum answer b)
{
	return a > b ? a : b;
}

static struct match quietly(struct match match)
{
	match.mismatches = NULL;
	return match;
}

/*
 * Values of two types are undecided and not unequal, so that `not: "0"` cannot pass against the number 0. Null is an
 * answer of its own, and differs from all else.
 */
static enum answer equal(const json_t *expected, const json_t *actual)
{
	if (!actual)
		return UNDECIDED;
	if (json_is_number(expected) && json_is_number(actual))
		return from_bool(json_number_value(expected) == json_number_value(actual));
	if (json_is_null(expected) || json_is_null(actual) || json_typeof(expected) == json_typeof(actual) ||
	    (json_is_boolean(expected) && json_is_boolean(actual)))
		return from_bool(json_equal(expected, actual));
	return UNDECIDED;
}

/* Applies one matcher to each item of a list or map, and joins the answers. */
static enum answer over_items(struct match match, const json_t *matcher, const json_t *actual, bool all)
{
	enum answer answer = from_bool(all), (*join)(enum answer, enum answer) = all ? both : either;
	const char *key;
	json_t *item;

	if (!json_is_array(actual) && !json_is_object(actual))
		return UNDECIDED;
	/* "All of nothing" would be a pass that proves nothing. */
	if (all && json_array_size(actual) + json_object_size(actual) == 0)
		return UNDECIDED;
	for (size_t i = 0; i < json_array_size(actual); i++)
		answer = join(answer, check(quietly(match), matcher, json_array_get(actual, i)));
	json_object_foreach ((json_t *)actual, key, item)
		answer = join(answer, check(quietly(match), matcher, item));
	return answer;
}

/* A list of matchers is applied to the value itself. A single matcher is applied to each of its items. */
static enum answer quantify(struct match match, const json_t *operand, const json_t *actual, bool all)
{
	enum answer answer = from_bool(all);

	if (!json_is_array(operand))
		return over_items(match, operand, actual, all);
	for (size_t i = 0; i < json_array_size(operand); i++)
		answer = (all ? both : either)(answer, check(quietly(match), json_array_get(operand, i), actual));
	return json_array_size(operand) ? answer : UNDECIDED;
}

static enum answer check_any(struct match match, const json_t *operand, const json_t *actual)
{
	return quantify(match, operand, actual, false);
}

static enum answer check_all(struct match match, const json_t *operand, const json_t *actual)
{
	return quantify(match, operand, actual, true);
}

/* The subtraction swaps YES and NO, and leaves UNDECIDED. */
static enum answer check_not(struct match match, const json_t *operand, const json_t *actual)
{
	return actual ? YES - check(quietly(match), operand, actual) : UNDECIDED;
}

static enum answer check_exists(struct match match, const json_t *operand, const json_t *actual)
{
	return from_bool(json_is_true(operand) == (actual && !json_is_null(actual)));
}

static enum answer check_contains(struct match match, const json_t *operand, const json_t *actual)
{
	const char *part = json_string_value(operand);
	size_t length = json_string_length(operand);

	if (json_is_array(operand)) {
		enum answer answer = json_array_size(operand) ? YES : UNDECIDED;

		for (size_t i = 0; i < json_array_size(operand); i++)
			answer = both(answer, check_contains(match, json_array_get(operand, i), actual));
		return answer;
	}
	if (json_is_array(actual))
		return over_items(match, operand, actual, false);
	if (length > 0 && json_is_object(actual))
		return from_bool(json_object_getn(actual, part, length));
	if (length > 0 && json_is_string(actual))
		return from_bool(memmem(json_string_value(actual), json_string_length(actual), part, length));
	return UNDECIDED;
}

static enum answer check_matches(struct match match, const json_t *operand, const json_t *actual)
{
	if (!json_is_string(actual) || json_string_length(operand) == 0 || *match.too_costly)
		return UNDECIDED;

	int found = pattern_search(json_string_value(operand), json_string_length(operand), json_string_value(actual),
				   json_string_length(actual), match.err);
	*match.too_costly = found < 0;
	return found < 0 ? UNDECIDED : from_bool(found);
}

/* Text is counted in characters, by the bytes that begin one. */
static enum answer check_length(struct match match, const json_t *operand, const json_t *actual)
{
	size_t count = json_array_size(actual) + json_object_size(actual);
	const char *text = json_string_value(actual);

	if (!text && !json_is_array(actual) && !json_is_object(actual))
		return UNDECIDED;
	for (size_t i = 0; text && i < json_string_length(actual); i++)
		count += (text[i] & 0xc0) != 0x80;

	json_auto_t *length = json_integer((json_int_t)count);
	return check(quietly(match), operand, length);
}

static enum answer less(const json_t *a, const json_t *b)
{
	return json_is_number(a) && json_is_number(b) ? from_bool(json_number_value(a) < json_number_value(b))
						      : UNDECIDED;
}

static enum answer check_lt(struct match match, const json_t *operand, const json_t *actual)
{
	return less(actual, operand);
}

static enum answer check_le(struct match match, const json_t *operand, const json_t *actual)
{
	return YES - less(operand, actual);
}

static enum answer check_gt(struct match match, const json_t *operand, const json_t *actual)
{
	return less(operand, actual);
}

static enum answer check_ge(struct match match, const json_t *operand, const json_t *actual)
{
	return YES - less(actual, operand);
}

static const struct {
	const char *name;
	enum answer (*check)(struct match match, const json_t *operand, const json_t *actual);
} operations[] = {
	{ "contains", check_contains },
	{ "matches", check_matches },
	{ "lt", check_lt },
	{ "le", check_le },
	{ "gt", check_gt },
	{ "ge", check_ge },
	{ "length", check_length },
	{ "any", check_any },
	{ "all", check_all },
	{ "not", check_not },
	{ "exists", check_exists },
};

static enum answer noted(struct match match, enum answer answer, const json_t *expected, const json_t *actual)
{
	if (answer != YES && match.mismatches)
		json_array_append_new(match.mismatches,
				      json_pack("{so sO? sO?}", "path", json_from_text(buf_text(match.path)),
						"expected", expected, "actual", actual));
	return answer;
}

const json_t *matcher_part(const json_t *actual, const char *key)
{
	char *end;

	if (!json_is_array(actual))
		return json_object_get(actual, key);

	long index = strtol(key, &end, 10);
	if (end == key || *end)
		return NULL;
	return json_array_get(actual, (size_t)index + (index < 0 ? json_array_size(actual) : 0));
}

static enum answer descend(struct match match, const char *key, const json_t *matcher, const json_t *actual)
{
	size_t length = match.path->length;
	enum answer answer;

	if (json_is_array(actual))
		buf_printf(match.path, "[%s]", key);
	else
		buf_printf(match.path, "%s%s", length ? "." : "", key);
	if (json_is_array(actual) || json_is_object(actual))
		answer = check(match, matcher, matcher_part(actual, key));
	else
		answer = noted(match, UNDECIDED, matcher, NULL);
	buf_truncate(match.path, length);
	return answer;
}

/* A key is an operator if it can be, and otherwise names a field or an index. */
static enum answer check_clause(struct match match, const char *key, const json_t *operand, const json_t *actual)
{
	for (size_t i = 0; i < COUNT_OF(operations); i++) {
		if (!text_equal(key, operations[i].name))
			continue;
		json_auto_t *clause = json_pack("{sO}", key, operand);
		return noted(match, operations[i].check(match, operand, actual), clause, actual);
	}
	return descend(match, key, operand, actual);
}

static enum answer check_list(struct match match, const json_t *matcher, const json_t *actual)
{
	enum answer answer = YES;

	if (!json_is_array(actual) || json_array_size(actual) != json_array_size(matcher))
		return noted(match, json_is_array(actual) ? NO : UNDECIDED, matcher, actual);
	for (size_t i = 0; i < json_array_size(matcher); i++) {
		AUTO_FREE char *index = xasprintf("%zu", i);

		answer = both(answer, descend(match, index, json_array_get(matcher, i), actual));
	}
	return answer;
}

static enum answer check(struct match match, const json_t *matcher, const json_t *actual)
{
	enum answer answer = YES;
	const char *key;
	json_t *operand;

	if (json_is_array(matcher))
		return check_list(match, matcher, actual);
	if (!matcher || (json_is_object(matcher) && json_object_size(matcher) == 0))
		return noted(match, UNDECIDED, matcher, actual);
	if (!json_is_object(matcher))
		return noted(match, equal(matcher, actual), matcher, actual);
	json_object_foreach ((json_t *)matcher, key, operand)
		answer = both(answer, check_clause(match, key, operand, actual));
	return answer;
}

int matcher_judge(const json_t *matcher, const json_t *actual, json_t *mismatches, struct error *err)
{
	AUTO_BUF struct buf path = { 0 };
	bool too_costly = false;

	if (check((struct match){ mismatches, &path, err, &too_costly }, matcher, actual) == YES)
		return 1;
	return too_costly ? error_result(err) : 0;
}

bool matcher_matches(const json_t *matcher, const json_t *actual, json_t *mismatches)
{
	struct error ignored;

	return matcher_judge(matcher, actual, mismatches, &ignored) == 1;
}

bool matcher_mentions(const json_t *matcher, const char *word)
{
	const char *key;
	json_t *member;

	json_object_foreach ((json_t *)matcher, key, member)
		if (text_equal(key, word) || matcher_mentions(member, word))
			return true;
	for (size_t i = 0; i < json_array_size(matcher); i++)
		if (matcher_mentions(json_array_get(matcher, i), word))
			return true;
	return text_equal(json_string_value(matcher), word);
}
