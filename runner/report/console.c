#include "report/console.h"

#include "base/text.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/sections/sections.h"
#include "report/summary.h"

#define BAR_WIDTH 20
#define FEW_FAILURES 5 /* up to this many are told in full */
#define MOST_REASONS 3
#define LINES_FOR_CAUSES 40 /* beyond that, the lesser causes get only their titles */
#define MOST_LESSER 12
#define LONGEST_LINE 400
#define LEAST_TO_FOLD 60

static void paint_inert(struct buf *out, const struct console *console, enum tone tone, const char *text)
{
	AUTO_BUF struct buf inert = { 0 };

	text_append_inert(&inert, text, strlen(text));
	page_text_paint(out, console->colour, tone, buf_text(&inert));
}

void console_start(struct buf *out, const struct console *console, const json_t *results)
{
	const json_t *selection = json_object_get(results, "selection"), *shard = json_object_get(selection, "shard");
	size_t planned = (size_t)json_get_int(selection, "planned", 0);

	buf_printf(out, "Running %zu case%s against ", planned, plural(planned));
	paint_inert(out, console, TONE_CASE, json_inner_text(results, "target", "name", "native"));
	if (json_is_object(shard))
		buf_printf(out, " (shard %lld/%lld)", json_get_int(shard, "index", 0), json_get_int(shard, "count", 0));
	buf_putc(out, '\n');
}

void console_erase(struct buf *out)
{
	buf_puts(out, "\r\033[K");
}

void console_progress(struct buf *out, const struct console *console, const struct progress *progress)
{
	AUTO_BUF struct buf line = { 0 };
	size_t filled = progress->total ? progress->done * BAR_WIDTH / progress->total : 0;
	size_t room = (size_t)(console->width > 0 ? console->width : 80) - 1;

	buf_putc(&line, '[');
	for (size_t i = 0; i < BAR_WIDTH; i++)
		buf_putc(&line, i < filled ? '=' : ' ');
	buf_printf(&line, "] %zu/%zu", progress->done, progress->total);
	if (progress->failed > 0)
		buf_printf(&line, ", %zu failed", progress->failed);
	if (progress->errors > 0)
		buf_printf(&line, ", %zu in error", progress->errors);
	buf_printf(&line, "  %.0f s  ", progress->elapsed_ms / 1e3);
	if (progress->current)
		text_append_inert(&line, progress->current, strlen(progress->current));

	/* A line that wrapped could not be erased. No character is wider than its bytes are many. */
	while (room > 0 && room < line.length && (line.data[room] & 0xc0) == 0x80)
		room--;
	if (room < line.length)
		buf_truncate(&line, room);
	console_erase(out);
	page_text_paint(out, console->colour, progress->failed ? TONE_BAD : TONE_PLAIN, line.data);
}

static void append_label_and_name(struct buf *out, const struct console *console, const json_t *record)
{
	const struct outcome_style *style = &outcome_styles[record_outcome(record)];
	AUTO_FREE char *name = suite_case_name(record), *label = xasprintf("%-5s", style->label);

	page_text_paint(out, console->colour, style->tone, label);
	buf_putc(out, ' ');
	paint_inert(out, console, record_needs_attention(record) ? TONE_CASE : TONE_PLAIN, name);
}

void console_case(struct buf *out, const struct console *console, const json_t *record)
{
	const char *verdict = json_get_text(record, "verdict", NULL);
	AUTO_FREE char *notes = xasprintf("  (%s%s%s%s)", verdict ?: "", verdict ? ", " : "",
					  shown_figure(json_get_number(record, "duration_ms", 0), "ms").text,
					  record_is_scripted(record) ? ", scripted model" : "");

	if (!console->verbose)
		return;
	append_label_and_name(out, console, record);
	paint_inert(out, console, TONE_QUIET, notes);
	buf_putc(out, '\n');
}

static void append_group(struct buf *out, const struct console *console, const json_t *results, const json_t *group)
{
	AUTO_FREE char *stored = console->folder ? xasprintf("%s/results.json", console->folder) : NULL;
	const json_t *record = json_array_get(group, 0);
	const struct spelling spelling = { console->program ?: "sandproof", record_is_probe(record) ? stored : NULL };
	const char *title = record_defined(record, "title", NULL), *severity = record_defined(record, "severity", NULL);
	size_t others = json_array_size(group) - 1;

	append_label_and_name(out, console, record);
	if (others > 0) {
		buf_printf(out, " and %zu more, for one reason", others);
	} else if (title || severity) {
		AUTO_FREE char *about =
			xasprintf("  %s%s%s%s", severity ? "[" : "", severity ?: "", severity ? "] " : "", title ?: "");

		paint_inert(out, console, TONE_PLAIN, about);
	}
	buf_putc(out, '\n');
	explain_as_text(out, "      ", results, record, &spelling);
	buf_putc(out, '\n');
}

/* On a terminal, the text is folded between words, so that the titles still stand out. */
static void append_detail(struct buf *out, const struct console *console, const char *label, const char *text)
{
	AUTO_FREE char *padded = xasprintf("%12s%s: ", "", label);
	size_t indent = strlen(padded), length = strlen(text);
	size_t room = console->width >= LEAST_TO_FOLD ? (size_t)console->width - indent : SIZE_MAX;
	const char *space;

	page_text_paint(out, console->colour, TONE_QUIET, padded);
	while (length > room && (space = memrchr(text, ' ', room + 1))) {
		shown_line(out, text, (size_t)(space - text), SIZE_MAX);
		buf_printf(out, "\n%*s", (int)indent, "");
		length -= (size_t)(space + 1 - text);
		text = space + 1;
	}
	shown_line(out, text, length, console->verbose ? SIZE_MAX : LONGEST_LINE);
	buf_putc(out, '\n');
}

/* Gives at most `details` lines beneath the title, and returns how many it gave. */
static size_t append_cause(struct buf *out, const struct console *console, const struct cause_entry *cause,
			   size_t details)
{
	size_t used = 0;
	AUTO_FREE char *severity = xasprintf("%-8s", cause->severity);
	AUTO_BUF struct buf notes = { 0 }, evidence = { 0 };

	buf_puts(&notes, "  (");
	cause_extent(&notes, cause);
	buf_putc(&notes, ')');
	buf_puts(out, "  ");
	paint_inert(out, console, severity_tone(cause->severity), severity);
	buf_puts(out, "  ");
	paint_inert(out, console, cause->standing == STANDING_BROKEN ? TONE_STRONG : TONE_PLAIN, cause->title);
	paint_inert(out, console, TONE_QUIET, notes.data);
	buf_putc(out, '\n');
	cause_evidence(&evidence, cause);
	if (evidence.length > 0 && details > (cause->remedy != NULL)) {
		append_detail(out, console, cause->label, evidence.data);
		used++;
	}
	if (cause->remedy && details > 0) {
		append_detail(out, console, "fix", cause->remedy);
		used++;
	}
	return used;
}

/* Every cause gets its title. The lines that are left go to the remedies, then to what leaked, each worst first. */
static void append_broken(struct buf *out, const struct console *console, const struct overview *overview)
{
	size_t left = overview_count(overview, STANDING_BROKEN);
	size_t spare = console->verbose ? SIZE_MAX : left < LINES_FOR_CAUSES ? LINES_FOR_CAUSES - left : 0;

	if (left == 0)
		return;
	for (size_t i = 0; i < overview->cause_count; i++)
		if (overview->causes[i].standing == STANDING_BROKEN)
			spare -= append_cause(out, console, &overview->causes[i], spare > left-- ? 2 : spare > 0);
	buf_putc(out, '\n');
}

/* A terminal cannot fold, so these get a line each, and only a few of them. */
static void append_lesser(struct page *page, const struct console *console, const struct overview *overview,
			  enum standing standing)
{
	size_t count = overview_count(overview, standing), shown = 0;
	AUTO_BUF struct buf heading = { 0 };

	if (count == 0)
		return;
	overview_causes_heading(&heading, overview, standing);
	page_heading(page, 2, "%s", buf_text(&heading));
	for (size_t i = 0; i < overview->cause_count && (console->verbose || shown < MOST_LESSER); i++) {
		if (overview->causes[i].standing != standing)
			continue;
		append_cause(page->out, console, &overview->causes[i], console->verbose ? 2 : 0);
		shown++;
	}
	if (shown < count)
		buf_printf(page->out, "  and %zu more\n", count - shown);
	buf_putc(page->out, '\n');
}

static bool problem_was_told(const json_t *groups, const char *problem, const char *target_error)
{
	const json_t *group;

	FOR_EACH_ITEM (group, groups)
		if (target_error && strstr(problem, target_error) &&
		    strstr(json_get_text(json_array_get(group, 0), "reason", ""), target_error))
			return true;
	return false;
}

static void append_problems(struct buf *out, const struct console *console, const json_t *results, const json_t *groups)
{
	const json_t *problem;

	FOR_EACH_ITEM (problem, json_inner(results, "summary", "unjudged")) {
		if (problem_was_told(groups, json_string_value(problem) ?: "",
				     json_inner_text(results, "target", "error", NULL)))
			continue;
		page_text_paint(out, console->colour, TONE_UNSURE, "Not judged: ");
		shown_value(out, problem, 4096);
		buf_putc(out, '\n');
	}
}

void console_finish(struct buf *out, const struct console *console, const json_t *results)
{
	const json_t *summary = json_object_get(results, "summary");
	AUTO_TABLE struct table counts = summary_table("category", json_object_get(summary, "categories"), summary);
	json_auto_t *groups = summary_attention(results), *skips = summary_skips(results), *untold = json_array();
	bool tell_all = console->verbose || json_array_size(groups) <= FEW_FAILURES;
	AUTO_OVERVIEW struct overview overview = overview_read(results);
	struct page page = { &page_text, out, console->colour };
	AUTO_BUF struct buf headline = { 0 };
	enum tone tone = overview_headline(&headline, &overview);
	json_t *group;

	buf_putc(out, '\n');
	FOR_EACH_ITEM (group, groups) {
		if (tell_all)
			append_group(out, console, results, group);
		else if (!record_is_finding(json_array_get(group, 0)))
			json_array_append(untold, group);
	}
	paint_inert(out, console, tone, buf_text(&headline));
	buf_putc(out, '\n');
	section_impacts(&page, &overview);
	append_broken(out, console, &overview);
	append_lesser(&page, console, &overview, STANDING_ACCEPTED);
	append_lesser(&page, console, &overview, STANDING_UNPROMISED);
	json_array_extend(untold, skips);
	section_groups(&page, untold, console->verbose ? SIZE_MAX : MOST_REASONS);
	if (console->verbose || overview.cause_count == 0)
		page_table(&page, &counts);
	append_problems(out, console, results, groups);
	if (!tell_all)
		buf_puts(out, "--verbose tells each case in full.\n");
	if (console->folder) {
		buf_puts(out, "Report: ");
		paint_inert(out, console, TONE_PLAIN, console->folder);
		buf_puts(out, "/report.html\n");
	}

	const char *word = summary_word(results, &tone);
	page_text_paint(out, console->colour, tone, word);
	buf_puts(out, ": ");
	summary_sentence(out, results);
	buf_printf(out, " (%s)\n", shown_figure(json_get_number(results, "duration_ms", 0), "ms").text);
}
