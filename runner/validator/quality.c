#include "validator/quality.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/text.h"

/* How far before a function its line may begin, for a comment above that line to count as the function's. */
#define LONGEST_LEAD 120

struct quality_function {
	struct quality_function *outer;
	uint32_t start;
	int complexity, nesting;
};

static void push_function(struct quality *quality, uint32_t start)
{
	struct quality_function *function = REGION_NEW(quality->region, struct quality_function);

	*function = (struct quality_function){ .outer = quality->current, .start = start, .complexity = 1 };
	quality->current = function;
}

void quality_start(struct quality *quality, struct region *region, const char *text, uint32_t length)
{
	size_t count = 1;

	*quality = (struct quality){ .region = region, .text = text, .length = length, .max_complexity = 1 };
	for (const char *at = text; (at = strchr(at, '\n')); at++)
		count++;
	quality->in_comment = region_alloc(region, length + 1);
	quality->line_starts = region_alloc(region, count * sizeof *quality->line_starts);
	quality->lines = 1;
	for (const char *at = text; (at = strchr(at, '\n')); at++)
		quality->line_starts[quality->lines++] = (uint32_t)(at + 1 - text);
	push_function(quality, 0);
}

uint32_t quality_line(const struct quality *quality, uint32_t at)
{
	uint32_t low = 0, high = quality->lines;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		*(quality->line_starts[middle] <= at ? &low : &high) = middle;
	}
	return low + 1;
}

static bool is_shebang(const struct quality *quality, uint32_t at)
{
	return text_starts_with(quality->text, "#!") && quality_line(quality, at) == 1;
}

void quality_comment(struct quality *quality, uint32_t start, uint32_t end)
{
	memset(quality->in_comment + start, true, end - start);
	quality->has_documentation = quality->has_documentation || !is_shebang(quality, start);
}

void quality_branch(struct quality *quality)
{
	quality->branches++;
	quality->current->complexity++;
	quality->max_complexity = MAX(quality->max_complexity, quality->current->complexity);
}

void quality_nest(struct quality *quality, int change)
{
	quality->current->nesting += change;
	quality->max_nesting = MAX(quality->max_nesting, quality->current->nesting);
}

static bool has_comment_above(const struct quality *quality, uint32_t at)
{
	uint32_t line = quality_line(quality, at) - 1;

	if (line == 0 || at - quality->line_starts[line] > LONGEST_LEAD)
		return false;

	uint32_t above = quality->line_starts[line - 1];
	above += (uint32_t)strspn(quality->text + above, " \t");
	return quality->in_comment[above] && !is_shebang(quality, above);
}

void quality_enter_function(struct quality *quality, uint32_t start, bool named, bool has_docstring)
{
	quality->functions++;
	if (has_docstring || has_comment_above(quality, start))
		quality->documented++;
	else if (named)
		quality->undocumented++;
	push_function(quality, start);
}

void quality_leave_function(struct quality *quality, uint32_t end)
{
	uint32_t start = quality->current->start;

	while (end > start && (isspace((unsigned char)quality->text[end - 1]) || quality->in_comment[end - 1]))
		end--;

	int lines = (int)(quality_line(quality, end) - quality_line(quality, start)) + 1;
	quality->longest_function = MAX(quality->longest_function, lines);
	quality->current = quality->current->outer;
}

static void count_lines(const struct quality *quality, int *code_lines, int *comment_lines, int *blank_lines)
{
	for (uint32_t at = 0; at < quality->length; at++) {
		bool code = false, comment = false;

		for (; at < quality->length && quality->text[at] != '\n'; at++)
			if (!code && !isspace((unsigned char)quality->text[at]))
				*(quality->in_comment[at] ? &comment : &code) = true;
		++*(code ? code_lines : comment ? comment_lines : blank_lines);
	}
}

/* docs/validator.md gives this formula. */
static int score(const struct quality *quality, int code_lines, json_t *suggestions)
{
	const struct {
		int points, most;
		const char *suggestion;
	} penalties[] = {
		{ 20 * quality->undefined, 40, "Define or import each name that the code reads." },
		{ 2 * (quality->max_complexity - 5), 30,
		  "Split the code with the most branches into smaller functions." },
		{ 5 * (quality->max_nesting - 3), 20, "Flatten deep nesting with early returns or helper functions." },
		{ (quality->longest_function - 46) / 5, 15, "Keep each function to 50 lines." },
		{ (15 * quality->undocumented + quality->functions - 1) / MAX(quality->functions, 1), 15,
		  "Say what each function does, in a docstring or a comment above it." },
		{ code_lines >= 10 && !quality->has_documentation ? 10 : 0, 10,
		  "Add comments that say what the code is for." },
		{ code_lines >= 20 && !quality->has_error_handling ? 10 : 0, 10, "Handle the errors that can occur." },
	};
	int total = 100;

	for (size_t i = 0; i < COUNT_OF(penalties); i++) {
		if (penalties[i].points <= 0)
			continue;
		total -= MIN(penalties[i].points, penalties[i].most);
		json_array_append_new(suggestions, json_string(penalties[i].suggestion));
	}
	return MAX(total, 0);
}

json_t *quality_to_json(const struct quality *quality)
{
	json_t *object = json_object(), *suggestions = json_array();
	int code = 0, comment = 0, blank = 0;

	count_lines(quality, &code, &comment, &blank);

	const struct {
		const char *name;
		int value;
	} counts[] = {
		{ "lines", code + comment + blank },
		{ "code_lines", code },
		{ "comment_lines", comment },
		{ "blank_lines", blank },
		{ "functions", quality->functions },
		{ "documented_functions", quality->documented },
		{ "undocumented_functions", quality->undocumented },
		{ "classes", quality->classes },
		{ "branches", quality->branches },
		{ "complexity", quality->branches + 1 },
		{ "max_complexity", quality->max_complexity },
		{ "max_nesting", quality->max_nesting },
		{ "longest_function", quality->longest_function },
		{ "undefined_names", quality->undefined },
		{ "score", score(quality, code, suggestions) },
	};

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		json_object_set_new(object, counts[i].name, json_integer(counts[i].value));
	json_object_set_new(object, "has_documentation", json_boolean(quality->has_documentation));
	json_object_set_new(object, "has_error_handling", json_boolean(quality->has_error_handling));
	json_object_set_new(object, "suggestions", suggestions);
	return object;
}
