/* A page in HTML. */
#include <ctype.h>
#include <stdarg.h>

#include "base/text.h"
#include "report/page/page.h"

#define WIDEST_ON_A_PHONE 50 /* characters in a row; a wider table becomes a card for each row there */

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
		[TONE_STRONG] = "strong",
		[TONE_LOW] = "severity low",
		[TONE_MEDIUM] = "severity medium",
		[TONE_HIGH] = "severity high",
		[TONE_CRITICAL] = "severity critical",
	};

	return classes[tone] ?: "plain";
}

/* A browser would break a line after any hyphen of a flag. */
static void set_words(struct buf *out, const char *text)
{
	for (const char *flag; (flag = strstr(text, "--")); text = flag + strcspn(flag, " ")) {
		AUTO_FREE char *before = xstrndup(text, (size_t)(flag - text)),
			       *word = xstrndup(flag, strcspn(flag, " "));

		page_html_fill(out, "%s<span class=\"flag\">%s</span>", before, word);
	}
	page_html_fill(out, "%s", text);
}

static void set_command(struct buf *out, const char *text)
{
	buf_puts(out, "<code>");
	set_words(out, text);
	buf_puts(out, "</code>");
}

void page_html_toned(struct buf *out, enum tone tone, const char *text)
{
	if (tone == TONE_PLAIN)
		page_html_fill(out, "%s", text);
	else if (tone == TONE_ADVICE)
		page_set_advice(out, text, set_words, set_command);
	else if (tone == TONE_CODE)
		page_html_fill(out, "<code>%s</code>", text);
	else if (tone == TONE_CASE || tone == TONE_PROPERTY)
		page_html_fill(out, "<a href=\"#%s-%s\">%s</a>", tone == TONE_CASE ? "case" : "property", text, text);
	else
		page_html_fill(out, "<span class=\"%s\">%s</span>", page_html_class(tone), text);
}

static void set_names(struct buf *out, const struct cell *cell)
{
	AUTO_FREE char *label = xstrndup(cell->text, cell->label_length);

	page_html_escape(out, label);
	for (size_t i = 0; i < cell->names.count; i++) {
		if (i == cell->named)
			buf_printf(out, " <details class=\"more\"><summary>and %zu more</summary>",
				   cell->names.count - i);
		else if (i > 0)
			buf_puts(out, ", ");
		page_html_toned(out, cell->name_tone, cell->names.items[i]);
	}
	buf_puts(out, cell->names.count > cell->named ? "</details>" : "");
}

void page_html_cell(struct buf *out, const struct cell *cell)
{
	if (cell->link)
		page_html_fill(out, "<a href=\"%s\">", cell->link);
	if (cell->names.count > 0)
		set_names(out, cell);
	else
		page_html_toned(out, cell->tone, cell->text);
	buf_puts(out, cell->link ? "</a>" : "");
}

static void set_facts(struct buf *out, const struct table *facts)
{
	buf_puts(out, "<dl>");
	for (size_t at = 0; at < facts->count; at += 2) {
		page_html_fill(out, "<dt>%s</dt><dd>", facts->cells[at].text);
		page_html_cell(out, &facts->cells[at + 1]);
		buf_puts(out, "</dd>");
	}
	buf_puts(out, "</dl>\n");
}

/* `heading` is that of the cell's column, which a card repeats; NULL for the heading itself. */
static void set_cell(struct buf *out, const struct cell *cell, const struct cell *heading, bool figure)
{
	if (heading)
		page_html_fill(out, "<td data-label=\"%s\"", heading->text);
	else
		buf_puts(out, "<th scope=\"col\"");
	buf_puts(out, figure ? " class=\"figure\">" : ">");
	if (cell->drawing)
		buf_printf(out, "<div class=\"drawn\">%s<span>", cell->drawing);
	page_html_cell(out, cell);
	buf_printf(out, "%s</%s>", cell->drawing ? "</span></div>" : "", heading ? "td" : "th");
}

static bool is_wide(const struct table *table)
{
	size_t width = 0;

	for (size_t column = 0; column < table->columns; column++) {
		size_t widest = 0;

		for (size_t at = column; at < table->count; at += table->columns) {
			size_t length = table->cells[at].drawing ? WIDEST_ON_A_PHONE : strlen(table->cells[at].text);

			widest = length > widest ? length : widest;
		}
		width += widest + 1;
	}
	return width > WIDEST_ON_A_PHONE;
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
	buf_printf(page->out, "<div class=\"scroll\"><table%s><thead>", is_wide(table) ? " class=\"wide\"" : "");
	for (size_t row = 0; row <= table_rows(table); row++) {
		buf_puts(page->out, "<tr>");
		for (size_t column = 0; column < table->columns; column++)
			set_cell(page->out, &table->cells[row * table->columns + column],
				 row ? &table->cells[column] : NULL, figures[column]);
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

static void set_warning(struct page *page, const char *text)
{
	page_html_fill(page->out, "<p class=\"warning\"><b>Warning:</b> %s</p>\n", text);
}

static void set_fold(struct page *page, const char *summary)
{
	if (summary)
		page_html_fill(page->out, "<details class=\"fold\"><summary>%s</summary>\n", summary);
	else
		buf_puts(page->out, "</details>\n");
}

static void set_list(struct page *page, const struct table *items)
{
	buf_puts(page->out, "<ul>\n");
	for (size_t i = 0; i < items->count; i++) {
		buf_puts(page->out, "<li>");
		page_html_cell(page->out, &items->cells[i]);
		buf_puts(page->out, "</li>\n");
	}
	buf_puts(page->out, "</ul>\n");
}

const struct page_format page_html = { set_heading, set_paragraph, set_warning, set_fold, set_list, set_table };
