#include "report/console.h"

#include "base/text.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/sections/sections.h"
#include "report/summary.h"

#define BAR_WIDTH 20
#define MOST_NAMED 3
#define MOST_FIRST 8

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
		buf_printf(out, " and %zu more, with one cause", others);
	} else if (title || severity) {
		AUTO_FREE char *about =
			xasprintf("  %s%s%s%s", severity ? "[" : "", severity ?: "", severity ? "] " : "", title ?: "");

		paint_inert(out, console, TONE_PLAIN, about);
	}
	buf_putc(out, '\n');
	explain_as_text(out, "      ", results, record, &spelling);
	buf_putc(out, '\n');
}

static void append_skips(struct buf *out, const struct console *console, const json_t *results)
{
	json_auto_t *by_reason = summary_skips(results);
	const char *reason;
	json_t *names;

	json_object_foreach (by_reason, reason, names) {
		page_text_paint(out, console->colour, TONE_QUIET, "skip  ");
		shown_some(out, names, MOST_NAMED);
		buf_printf(out, "\n      reason: %s\n\n", reason);
	}
}

static bool cause_was_shown(const json_t *groups, const char *problem, const char *target_error)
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
		if (cause_was_shown(groups, json_string_value(problem) ?: "",
				    json_inner_text(results, "target", "error", NULL)))
			continue;
		page_text_paint(out, console->colour, TONE_UNSURE, "Not judged: ");
		shown_value(out, problem, 4096);
		buf_putc(out, '\n');
	}
}

void console_finish(struct buf *out, const struct console *console, const json_t *results)
{
	const json_t *summary = json_object_get(results, "summary"), *group;
	AUTO_TABLE struct table counts = summary_table("category", json_object_get(summary, "categories"), summary);
	json_auto_t *groups = summary_attention(results);
	struct page page = { &page_text, out, console->colour };
	enum tone tone;

	buf_putc(out, '\n');
	FOR_EACH_ITEM (group, groups)
		append_group(out, console, results, group);
	append_skips(out, console, results);
	/* The worst findings came first, and have scrolled away. */
	if (json_array_size(groups) > FEW_FINDINGS) {
		page_heading(&page, 2, "Where to start");
		section_first_things(&page, results, MOST_FIRST);
	}
	page_table(&page, &counts);
	append_problems(out, console, results, groups);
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
