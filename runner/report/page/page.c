#include "report/page/page.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "report/page/shown.h"

static char *inert(const char *text)
{
	struct buf line = { 0 };

	text_append_inert(&line, text, strlen(text));
	return buf_take(&line);
}

__attribute__((format(printf, 1, 0))) static char *inert_format(const char *format, va_list args)
{
	AUTO_BUF struct buf text = { 0 };

	buf_vprintf(&text, format, args);
	return inert(buf_text(&text));
}

#define INERT_ARGUMENTS(format)                            \
	({                                                 \
		va_list args_;                             \
		va_start(args_, format);                   \
		char *text_ = inert_format(format, args_); \
		va_end(args_);                             \
		text_;                                     \
	})

static void add_cell(struct table *table, struct cell cell)
{
	if (table->count == table->capacity) {
		table->capacity = table->capacity * 2 + 16;
		table->cells = xreallocarray(table->cells, table->capacity, sizeof *table->cells);
	}
	table->cells[table->count++] = cell;
}

#define LONGEST_FIGURE 32 /* anything longer is a sentence that begins with a number */

struct table table_headed(const char *headings)
{
	AUTO_STRV struct strv names = { 0 };
	struct table table = { .headed = true };

	strv_split(&names, headings, "|");
	for (; table.columns < names.count; table.columns++)
		table_add(&table, TONE_PLAIN, names.items[table.columns]);
	return table;
}

void table_add(struct table *table, enum tone tone, const char *text)
{
	add_cell(table, (struct cell){ inert(text), tone });
}

void table_addf(struct table *table, enum tone tone, const char *format, ...)
{
	add_cell(table, (struct cell){ INERT_ARGUMENTS(format), tone });
}

void table_take(struct table *table, enum tone tone, struct buf *text)
{
	table_add(table, tone, buf_text(text));
	buf_free(text);
}

void table_add_names(struct table *table, enum tone tone, const char *label, const json_t *names, size_t most)
{
	struct cell cell = { .named = most, .name_tone = tone };
	struct buf text = { 0 };

	text_append_inert(&text, label, strlen(label));
	cell.label_length = text.length;
	shown_some(&text, names, most);
	cell.text = buf_take(&text);
	json_to_strv(names, &cell.names);
	add_cell(table, cell);
}

void table_link(struct table *table, char *link)
{
	table->cells[table->count - 1].link = link;
}

void table_draw(struct table *table, char *drawing)
{
	table->cells[table->count - 1].drawing = drawing;
}

void table_fact(struct table *facts, const char *label, enum tone tone, const char *text)
{
	if (!text || !*text)
		return;
	table_add(facts, TONE_PLAIN, label);
	table_add(facts, tone, text);
}

size_t table_rows(const struct table *table)
{
	return table->count / table->columns - table->headed;
}

bool table_column_is_figures(const struct table *table, size_t column)
{
	for (size_t at = table->columns + column; at < table->count; at += table->columns) {
		const struct cell *cell = &table->cells[at];

		if (cell->tone >= TONE_CODE || strlen(cell->text) > LONGEST_FIGURE ||
		    !(isdigit((unsigned char)cell->text[strspn(cell->text, "+-")]) || text_equal(cell->text, "-")))
			return false;
	}
	return table->headed && column > 0;
}

void table_free(struct table *table)
{
	for (; table->count > 0; table->count--) {
		struct cell *cell = &table->cells[table->count - 1];

		free(cell->text);
		free(cell->drawing);
		free(cell->link);
		strv_free(&cell->names);
	}
	free(TAKE(table->cells));
	table->capacity = 0;
}

void page_heading(struct page *page, int level, const char *format, ...)
{
	AUTO_FREE char *text = INERT_ARGUMENTS(format);

	page->format->heading(page, level, text);
}

void page_paragraph(struct page *page, const char *format, ...)
{
	AUTO_FREE char *text = INERT_ARGUMENTS(format);

	page->format->paragraph(page, text);
}

void page_warning(struct page *page, const char *format, ...)
{
	AUTO_FREE char *text = INERT_ARGUMENTS(format);

	page->format->warning(page, text);
}

void page_fold(struct page *page, const char *format, ...)
{
	AUTO_FREE char *text = INERT_ARGUMENTS(format);

	page->format->fold(page, text);
}

void page_unfold(struct page *page)
{
	page->format->fold(page, NULL);
}

void page_list(struct page *page, const struct table *items)
{
	if (items->count > 0)
		page->format->list(page, items);
}

void page_table(struct page *page, const struct table *table)
{
	if (table_rows(table) > 0)
		page->format->table(page, table);
}

void page_finish(struct page *page)
{
	if (text_ends_with(buf_text(page->out), "\n\n"))
		buf_truncate(page->out, page->out->length - 1);
}

void page_set_advice(struct buf *out, const char *advice, void (*words)(struct buf *, const char *),
		     void (*command)(struct buf *, const char *))
{
	for (const char *open, *close; (open = strchr(advice, '`')) && (close = strchr(open + 1, '`'));
	     advice = close + 1) {
		AUTO_FREE char *before = xstrndup(advice, (size_t)(open - advice));
		AUTO_FREE char *within = xstrndup(open + 1, (size_t)(close - open - 1));

		words(out, before);
		command(out, within);
	}
	words(out, advice);
}
