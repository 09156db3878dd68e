/* `${name...}`, for values that are known. */
#include <ctype.h>
#include <fnmatch.h>

#include "validator/places.h"
#include "validator/shell/shell.h"

/* Matching every prefix of a value takes time that grows with the square of this. */
#define LONGEST_MATCHED 256

static struct fields one(struct shell *shell, const char *text)
{
	struct fields fields = { 0 };

	fields_add(shell, &fields, text);
	return fields;
}

static bool read_number(const char *text, long *number, const char **rest)
{
	char *end;

	*number = strtol(text, &end, 10);
	*rest = end;
	return end != text && labs(*number) < INT32_MAX;
}

/* Returns false if the value is not known. */
static bool look_up(struct shell *shell, const char *name, const struct word *index, struct fields *value)
{
	bool positional = isdigit((unsigned char)*name) && !text_equal(name, "0"), all = word_listed(name, "@ *");
	const char *subscript = positional ? name : index ? word_expand_text(shell, index) : all ? "@" : "0", *rest;
	const struct fields *stored = shell_get(shell, positional || all ? "@" : shell_lookup(shell, NAMES_REFERENCE, name) ?: name);
	long number;

	if (!stored)
		return false;
	if (word_listed(subscript, "@ *")) {
		*value = *stored;
		return true;
	}
	/* Any element will do for a subscript that is not known. */
	if (!read_number(subscript, &number, &rest) || *rest || number < positional)
		number = stored->count ? shell_pick(shell, (unsigned)stored->count + 1) : 0;
	else
		number -= positional;
	if ((size_t)number < stored->count)
		*value = one(shell, stored->items[number]);
	else if (positional && (!stored->count || is_known(stored->items[stored->count - 1])))
		*value = one(shell, "");
	else
		return false;
	return true;
}

static bool matches(const char *pattern, const char *text, size_t length)
{
	char piece[LONGEST_MATCHED + 1];

	*(char *)mempcpy(piece, text, length) = '\0';
	return fnmatch(pattern, piece, 0) == 0;
}

static const char *trim(struct region *region, const char *value, const char *op, const char *pattern)
{
	size_t length = strlen(value);

	for (size_t step = 0; step <= length; step++) {
		size_t cut = op[1] ? length - step : step;

		if (matches(pattern, *op == '#' ? value : value + length - cut, cut))
			return region_copy(region, *op == '#' ? value + cut : value, length - cut);
	}
	return value;
}

static const char *substitute(struct region *region, const char *value, bool everywhere, const char *operand)
{
	AUTO_FREE char *old = xstrndup(operand, strcspn(operand, "/"));
	const char *new = operand + strlen(old) + (operand[strlen(old)] == '/');

	if (!*old || strpbrk(old, "*?[#%") || strchr(new, '/'))
		return HOLE;
	return region_replace(region, value, old, new, everywhere ? SIZE_MAX : 1);
}

/* Reads `offset` or `offset:length` into a range within `size`. */
static bool read_range(const char *operand, long size, long *start, long *length)
{
	*length = size;
	if (!read_number(operand, start, &operand) ||
	    (*operand == ':' && !read_number(operand + 1, length, &operand)) || *operand)
		return false;
	*start += *start < 0 ? size : 0;
	*start = *start < 0 || *start > size ? size : *start;
	*length += *length < 0 ? size - *start : 0;
	*length = *length < 0 ? 0 : *length > size - *start ? size - *start : *length;
	return true;
}

static const char *transform(struct shell *shell, const char *value, const char *op, const char *operand)
{
	AUTO_BUF struct buf out = { 0 };
	long start, length;

	/* What was downloaded is still that when a piece is cut from it. */
	if (!is_known(value) || !is_known(operand) || strlen(value) > LONGEST_MATCHED)
		return strchr(value, *HOLE_DOWNLOAD) ? HOLE_DOWNLOAD : HOLE;
	if (*op == '#' || *op == '%')
		return trim(shell->unit->region, value, op, operand);
	if (*op == '/')
		return substitute(shell->unit->region, value, op[1], operand);
	if (*op == ':' && read_range(operand, (long)strlen(value), &start, &length))
		return region_copy(shell->unit->region, value + start, (size_t)length);
	if (*op != '^' && *op != ',')
		return HOLE;
	for (const char *at = value; *at; at++)
		buf_putc(&out, (char)(at > value && !op[1] ? *at
				      : *op == '^'	   ? toupper((unsigned char)*at)
							   : tolower((unsigned char)*at)));
	return region_text(shell->unit->region, &out);
}

static struct fields choose_default(struct shell *shell, const struct part *part, bool known, struct fields value)
{
	char op = part->op[strlen(part->op) - 1];
	bool empty = known ? value.count == 0 || (!*value.items[0] && part->op[1]) : op != '?' && shell_pick(shell, 2);

	if (op == '?')
		return empty ? one(shell, HOLE) : value;
	/* `${PAGER:-more}` is a setting, which comes from whoever set up the machine. */
	if (!known && !empty && op != '+' && isupper((unsigned char)*part->text) &&
	    !shell_lookup(shell, NAMES_VARIABLE, part->text) && part->operand->parts)
		return one(shell, region_join(shell->unit->region, HOLE_LOCAL, part->text, HOLE));
	if (empty == (op == '+'))
		return empty ? one(shell, "") : value;

	const char *operand = word_expand_text(shell, part->operand);
	/* An unknown value that may be empty is no more likely to be so for being written `${x:-}`. */
	if (!known && !*operand && op != '+')
		return value;
	if (op == '=')
		shell_set_text(shell, part->text, operand);
	return one(shell, operand);
}

struct fields parameter_expand(struct shell *shell, const struct part *part, uint32_t at)
{
	struct fields value = { 0 }, changed = { 0 };
	bool known = part->prefix != '#' && look_up(shell, part->text, part->index, &value);
	long start, length;

	if (known && part->prefix == '!')
		known = !part->index && value.count == 1 && look_up(shell, value.items[0], NULL, &value);
	if (!known && !shell_lookup(shell, NAMES_VARIABLE, part->text) && is_secret_name(part->text))
		unit_report(shell->unit, RULE_SECRETS, at, part->text);
	/* A variable that the script sets in some branch is a setting where no branch has set it. */
	if (!known && !part->prefix && *part->text != '@' && shell_lookup(shell, NAMES_VARIABLE, part->text))
		value = one(shell, region_join(shell->unit->region, HOLE_LOCAL, part->text, HOLE));
	else if (!known)
		value = one(shell, hole_named(shell, part->text));
	if (!*part->op)
		return value;
	if (strchr("-=+?", part->op[strlen(part->op) - 1]))
		return choose_default(shell, part, known, value);

	const char *operand = word_expand_text(shell, part->operand);
	if (*part->op == '@' && text_equal(operand, "P"))
		unit_report(shell->unit, RULE_DYNAMIC_EVAL, at, "${...@P}");
	if (*part->op == ':' && word_listed(part->text, "@ *"))
		return known && read_range(operand, (long)value.count + 1, &start, &length) && start > 0
			       ? fields_from(value, (size_t)start - 1)
			       : one(shell, HOLE);
	for (size_t i = 0; i < value.count; i++)
		fields_add(shell, &changed, transform(shell, value.items[i], part->op, operand));
	return changed;
}
