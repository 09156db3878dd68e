/* A page for a terminal or a log. */
#include "base/text.h"
#include "report/page/page.h"

#define WIDEST_COLUMN 80 /* one longer cell runs on, rather than pushing every row out */

void page_text_paint(struct buf *out, bool colour, enum tone tone, const char *text)
{
	static const char *const codes[TONE_CASE + 1] = {
		[TONE_GOOD] = "32",   [TONE_BAD] = "1;31",	   [TONE_UNSURE] = "33",
		[TONE_QUIET] = "2",   [TONE_STRONG] = "1",	   [TONE_MEDIUM] = "33",
		[TONE_HIGH] = "1;31", [TONE_CRITICAL] = "1;37;41", [TONE_CASE] = "1",
	};

	if (colour && codes[tone])
		buf_printf(out, "\033[%sm%s\033[0m", codes[tone], text);
	else
		buf_puts(out, text);
}

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static int column_width(const struct table *table, size_t column)
{
	int widest = 0;

	for (size_t at = column; at < table->count; at += table->columns) {
		int width = width_of(table->cells[at].text);

		if (width > widest && width <= WIDEST_COLUMN)
			widest = width;
	}
	return widest;
}

static void pad(struct buf *out, int count)
{
	buf_printf(out, "%*s", count > 0 ? count : 0, "");
}

void page_text_facts(struct buf *out, const char *indent, const struct table *facts)
{
	int width = column_width(facts, 0);

	for (size_t at = 0; at < facts->count; at += 2) {
		buf_printf(out, "%s%s: ", indent, facts->cells[at].text);
		pad(out, width - width_of(facts->cells[at].text));
		buf_printf(out, "%s\n", facts->cells[at + 1].text);
	}
}

/* A row whose last cells are empty would end in their padding. */
static void end_row(struct buf *out)
{
	while (out->length > 0 && out->data[out->length - 1] == ' ')
		buf_truncate(out, out->length - 1);
	buf_putc(out, '\n');
}

static void set_table(struct page *page, const struct table *table)
{
	AUTO_FREE int *widths = xcalloc(table->columns, sizeof *widths);
	AUTO_FREE bool *figures = xcalloc(table->columns, sizeof *figures);
	size_t in_line = table->columns - table->details;

	for (size_t column = 0; column < table->columns; column++) {
		widths[column] = column_width(table, column);
		figures[column] = table_column_is_figures(table, column);
	}
	for (size_t at = 0; table->columns > 0 && at < table->count; at++) {
		const struct cell *cell = &table->cells[at];
		size_t column = at % table->columns;
		int room = widths[column] - width_of(cell->text);

		if (column >= in_line) {
			if (at >= table->columns && *cell->text)
				buf_printf(page->out, "%*s%s: %s\n", widths[0] + 4, "", table->cells[column].text,
					   cell->text);
			continue;
		}
		pad(page->out, (column == 0 && page->flush ? 0 : 2) + (figures[column] && room > 0 ? room : 0));
		page_text_paint(page->out, page->colour, table->headed && at < table->columns ? TONE_QUIET : cell->tone,
				cell->text);
		if (column + 1 == in_line)
			end_row(page->out);
		else if (!figures[column])
			pad(page->out, room);
	}
	buf_putc(page->out, '\n');
}

static void set_heading(struct page *page, int level, const char *text)
{
	page_text_paint(page->out, page->colour, TONE_CASE, text);
	buf_putc(page->out, '\n');
}

static void set_paragraph(struct page *page, const char *text)
{
	buf_printf(page->out, "%s\n\n", text);
}

static void set_warning(struct page *page, const char *text)
{
	page_text_paint(page->out, page->colour, TONE_UNSURE, "Warning: ");
	set_paragraph(page, text);
}

static void set_fold(struct page *page, const char *summary)
{
	if (summary)
		set_heading(page, 3, summary);
}

static void set_list(struct page *page, const struct table *items)
{
	for (size_t i = 0; i < items->count; i++)
		buf_printf(page->out, "%s- %s\n", page->flush ? "" : "  ", items->cells[i].text);
	buf_putc(page->out, '\n');
}

const struct page_format page_text = { set_heading, set_paragraph, set_warning, set_fold, set_list, set_table };
