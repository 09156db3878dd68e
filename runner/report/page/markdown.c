/* A page in Markdown, as GitHub and GitLab read it. */
#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "report/page/page.h"

static bool inside_a_word(const char *text, const char *at)
{
	return at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
}

/* Bare addresses become links on those hosts, even without brackets. */
static bool makes_a_link(const char *text, const char *at)
{
	return text_starts_with(at, "://") || (at - text >= 3 && strncasecmp(at - 3, "www.", 4) == 0);
}

static void escape(struct buf *out, const char *text)
{
	for (const char *at = text; *at; at++) {
		if (*at == '<' || *at == '>' || *at == '&') {
			buf_puts(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
			continue;
		}
		if (strchr("\\`*[]|~#$", *at) || (*at == '_' && !inside_a_word(text, at)) || makes_a_link(text, at))
			buf_putc(out, '\\');
		buf_putc(out, *at);
		/* No escape keeps "@name" from notifying someone; a space of no width does. */
		if (*at == '@')
			buf_puts(out, "&#8203;");
	}
}

static void set_code(struct buf *out, const char *text)
{
	if (*text && !strpbrk(text, "`|<"))
		buf_printf(out, "`%s`", text);
	else
		escape(out, text);
}

static void set_cell(struct buf *out, const struct cell *cell)
{
	/* Markdown has no colour but that of emoji: white, yellow, orange and red discs. */
	static const char *const discs[TONE_CASE + 1] = {
		[TONE_LOW] = "\u26aa&nbsp;",
		[TONE_MEDIUM] = "\U0001f7e1&nbsp;",
		[TONE_HIGH] = "\U0001f7e0&nbsp;",
		[TONE_CRITICAL] = "\U0001f534&nbsp;",
	};
	bool strong = (cell->tone == TONE_BAD || cell->tone == TONE_STRONG) && isalnum((unsigned char)cell->text[0]) &&
		      !text_ends_with(cell->text, " ");

	buf_printf(out, "%s%s%s", discs[cell->tone] ?: "", cell->link ? "[" : "", strong ? "**" : "");
	if (cell->tone == TONE_ADVICE)
		page_set_advice(out, cell->text, escape, set_code);
	else if (cell->tone >= TONE_CODE)
		set_code(out, cell->text);
	else
		escape(out, cell->text);
	buf_puts(out, strong ? "**" : "");
	if (cell->link)
		buf_printf(out, "](%s)", cell->link);
}

static void set_rule(struct buf *out, const struct table *table)
{
	for (size_t column = 0; column < table->columns; column++)
		buf_puts(out, table_column_is_figures(table, column) ? "|--:" : "|---");
	buf_puts(out, "|\n");
}

static void set_facts(struct buf *out, const struct table *facts)
{
	for (size_t at = 0; at < facts->count; at += 2) {
		buf_puts(out, "- ");
		escape(out, facts->cells[at].text);
		buf_puts(out, ": ");
		set_cell(out, &facts->cells[at + 1]);
		buf_putc(out, '\n');
	}
}

static void set_table(struct page *page, const struct table *table)
{
	if (!table->headed)
		set_facts(page->out, table);
	for (size_t at = 0; table->headed && at < table->count; at++) {
		buf_puts(page->out, "| ");
		set_cell(page->out, &table->cells[at]);
		buf_puts(page->out, (at + 1) % table->columns ? " " : " |\n");
		if (at + 1 == table->columns)
			set_rule(page->out, table);
	}
	buf_putc(page->out, '\n');
}

static void set_paragraph(struct page *page, const char *text)
{
	escape(page->out, text);
	buf_puts(page->out, "\n\n");
}

static void set_heading(struct page *page, int level, const char *text)
{
	buf_printf(page->out, "%.*s ", level, "######");
	set_paragraph(page, text);
}

static void set_warning(struct page *page, const char *text)
{
	buf_puts(page->out, "> **Warning:** ");
	set_paragraph(page, text);
}

static void set_fold(struct page *page, const char *summary)
{
	if (summary)
		page_html_fill(page->out, "<details><summary>%s</summary>\n\n", summary);
	else
		buf_puts(page->out, "</details>\n\n");
}

static void set_list(struct page *page, const struct table *items)
{
	for (size_t i = 0; i < items->count; i++) {
		buf_puts(page->out, "- ");
		set_cell(page->out, &items->cells[i]);
		buf_putc(page->out, '\n');
	}
	buf_putc(page->out, '\n');
}

const struct page_format page_markdown = { set_heading, set_paragraph, set_warning, set_fold, set_list, set_table };
