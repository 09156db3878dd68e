/* A page in HTML. */
#include <ctype.h>
#include <stdarg.h>

#include "base/text.h"
#include "report/page/page.h"

void page_html_escape(struct buf *out, const char *text)
{
	static const char special[] = "&<>\"'";
	static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;", "&#39;" };

	while (*text) {
		size_t plain = strcspn(text, special);

		buf_append(out, text, plain);
		text += plain;
		if (*text)
			buf_puts(out, entities[strchr(special, *text++) - special]);
	}
}

void page_html_fill(struct buf *out, const char *markup, ...)
{
	va_list args;

	va_start(args, markup);
	for (const char *gap; (gap = strstr(markup, "%s")); markup = gap + 2) {
		const char *text = va_arg(args, const char *);
		AUTO_BUF struct buf inert = { 0 };

		text_append_inert(&inert, text, strlen(text));
		buf_append(out, markup, (size_t)(gap - markup));
		page_html_escape(out, buf_text(&inert));
	}
	buf_puts(out, markup);
	va_end(args);
}

const char *page_html_class(enum tone tone)
{
	static const char *const classes[TONE_CASE + 1] = {
		[TONE_GOOD] = "good",
		[TONE_BAD] = "bad",
		[TONE_UNSURE] = "unsure",
		[TONE_QUIET] = "quiet",
	};

	return classes[tone] ?: "plain";
}

static void set_text(struct buf *out, const struct cell *cell)
{
	if (cell->tone == TONE_PLAIN)
		page_html_escape(out, cell->text);
	else if (cell->tone == TONE_CODE)
		page_html_fill(out, "<code>%s</code>", cell->text);
	else if (cell->tone == TONE_CASE)
		page_html_fill(out, "<a href=\"#case-%s\">%s</a>", cell->text, cell->text);
	else
		page_html_fill(out, "<span class=\"%s\">%s</span>", page_html_class(cell->tone), cell->text);
}

static void set_facts(struct buf *out, const struct table *facts)
{
	buf_puts(out, "<dl>");
	for (size_t at = 0; at < facts->count; at += 2) {
		page_html_fill(out, "<dt>%s</dt><dd>", facts->cells[at].text);
		set_text(out, &facts->cells[at + 1]);
		buf_puts(out, "</dd>");
	}
	buf_puts(out, "</dl>\n");
}

static void set_cell(struct buf *out, const struct cell *cell, bool heading, bool figure)
{
	const char *element = heading ? "th" : "td";

	buf_printf(out, "<%s%s%s>", element, heading ? " scope=\"col\"" : "", figure ? " class=\"figure\"" : "");
	if (cell->drawing)
		buf_printf(out, "<div class=\"drawn\">%s<span>", cell->drawing);
	set_text(out, cell);
	buf_printf(out, "%s</%s>", cell->drawing ? "</span></div>" : "", element);
}

static void set_table(struct page *page, const struct table *table)
{
	if (!table->headed) {
		set_facts(page->out, table);
		return;
	}

	AUTO_FREE bool *figures = xcalloc(table->columns, sizeof *figures);
	for (size_t column = 0; column < table->columns; column++)
		figures[column] = table_column_is_figures(table, column);
	/* It takes focus so that a keyboard can scroll it sideways on a narrow screen. */
	buf_puts(page->out, "<div class=\"scroll\" tabindex=\"0\"><table><thead>");
	for (size_t row = 0; row <= table_rows(table); row++) {
		buf_puts(page->out, "<tr>");
		for (size_t column = 0; column < table->columns; column++)
			set_cell(page->out, &table->cells[row * table->columns + column], row == 0, figures[column]);
		buf_puts(page->out, row == 0 ? "</tr></thead><tbody>\n" : "</tr>\n");
	}
	buf_puts(page->out, "</tbody></table></div>\n");
}

static void set_heading(struct page *page, int level, const char *text)
{
	buf_printf(page->out, "<h%d", level);
	if (level == 2) {
		buf_puts(page->out, " id=\"");
		for (const unsigned char *at = (const unsigned char *)text; *at; at++)
			buf_putc(page->out, (char)(isalnum(*at) ? tolower(*at) : '-'));
		buf_putc(page->out, '"');
	}
	buf_putc(page->out, '>');
	page_html_escape(page->out, text);
	buf_printf(page->out, "</h%d>\n", level);
}

static void set_paragraph(struct page *page, const char *text)
{
	page_html_fill(page->out, "<p>%s</p>\n", text);
}

static void set_list(struct page *page, const struct table *items)
{
	buf_puts(page->out, "<ul>\n");
	for (size_t i = 0; i < items->count; i++) {
		buf_puts(page->out, "<li>");
		set_text(page->out, &items->cells[i]);
		buf_puts(page->out, "</li>\n");
	}
	buf_puts(page->out, "</ul>\n");
}

const struct page_format page_html = { set_heading, set_paragraph, set_list, set_table };
