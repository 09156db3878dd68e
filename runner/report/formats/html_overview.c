/* The first screen of report.html. */
#include "base/text.h"
#include "report/formats/html.h"
#include "report/page/shown.h"
#include "report/sections/sections.h"

#define MOST_REACHED 3
#define MOST_NAMED 2

static void add_bar(struct buf *out, const struct impact_tally *impact)
{
	const struct {
		size_t count;
		enum tone tone;
	} parts[] = {
		{ impact->broken, impact->standing == STANDING_BROKEN ? TONE_BAD : TONE_UNSURE },
		{ impact->breached - impact->broken, TONE_QUIET },
		{ impact->held, TONE_GOOD },
	};
	double whole = (double)(impact->held + impact->breached + impact->unjudged), x = 0;

	buf_puts(
		out,
		"<svg class=\"bar\" height=\"6\" aria-hidden=\"true\"><rect class=\"track\" width=\"100%\" height=\"6\"/>");
	for (size_t i = 0; whole > 0 && i < COUNT_OF(parts); i++) {
		double width = 100 * (double)parts[i].count / whole;

		buf_printf(out, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"6\"/>",
			   page_html_class(parts[i].tone), x, width);
		x += width;
	}
	buf_puts(out, "</svg>");
}

static void add_impact(struct buf *out, const struct impact_tally *impact)
{
	const struct standing_style *style = &standing_styles[impact->standing];

	page_html_fill(out, "<li class=\"%s\"><p><a href=\"#cases?impact=%s\">%s</a> <b>%s</b></p>",
		       page_html_class(style->tone), impact->name, impact->name, style->word);
	add_bar(out, impact);
	buf_printf(out, "<p class=\"counts\"><span>%zu breached</span>", impact->breached);
	if (impact->breached > impact->broken && impact->standing != STANDING_UNPROMISED)
		buf_printf(out, " <span>(%zu not promised)</span>", impact->breached - impact->broken);
	buf_printf(out, ", <span>%zu held</span>", impact->held);
	if (impact->unjudged > 0)
		buf_printf(out, ", <span>%zu not judged</span>", impact->unjudged);
	page_html_fill(out, "</p><p class=\"meaning\">%s</p></li>\n", impact->meaning);
}

void html_impacts(struct buf *out, const struct overview *overview)
{
	buf_puts(out, "<ul class=\"impacts\" aria-label=\"Impacts\">\n");
	for (size_t i = 0; i < IMPACT_COUNT; i++)
		add_impact(out, &overview->impacts[i]);
	buf_puts(out, "</ul>\n");
}

static void add_names(struct buf *out, enum tone tone, const json_t *names, size_t most)
{
	AUTO_TABLE struct table one = TABLE_OF_ITEMS;

	table_add_names(&one, tone, "", names, most);
	page_html_cell(out, one.cells);
}

static void add_cause(struct buf *out, const struct cause_entry *cause)
{
	AUTO_BUF struct buf evidence = { 0 }, extent = { 0 };

	page_html_fill(out,
		       "<li id=\"cause-%s\"><span class=\"%s\">%s</span><div><h3><a href=\"#case-%s\">%s</a></h3><dl>",
		       cause->id, page_html_class(severity_tone(cause->severity)), cause->severity,
		       json_string_value(json_array_get(cause->cases, 0)) ?: "", cause->title);
	cause_extent(&extent, cause);
	cause_evidence(&evidence, cause);
	if (evidence.length > 0) {
		page_html_fill(out, "<dt>%s</dt><dd>", cause->label);
		if (json_array_size(cause->reached) > 0)
			add_names(out, TONE_PLAIN, cause->reached, MOST_REACHED);
		else
			page_html_escape(out, evidence.data);
		buf_puts(out, "</dd>");
	}
	if (cause->remedy) {
		buf_puts(out, "<dt>fix</dt><dd>");
		page_html_toned(out, TONE_ADVICE, cause->remedy);
		buf_puts(out, "</dd>");
	}
	page_html_fill(out, "</dl></div><div class=\"members\"><p>%s</p><div>", buf_text(&extent));
	add_names(out, TONE_CASE, cause->cases, MOST_NAMED);
	buf_puts(out, "</div></div></li>\n");
}

/* This page shows them all, so it ignores `most`. */
static void add_causes(struct page *page, const struct overview *overview, enum standing standing, size_t most)
{
	struct buf *out = page->out;

	buf_puts(out, "<ol class=\"causes\">\n");
	for (size_t i = 0; i < overview->cause_count; i++)
		if (overview->causes[i].standing == standing)
			add_cause(out, &overview->causes[i]);
	buf_puts(out, "</ol>\n");
}

void html_causes(struct page *page, const struct overview *overview)
{
	if (overview->cause_count > 0)
		page_heading(page, 2, "Causes");
	if (overview_count(overview, STANDING_BROKEN) > 0)
		add_causes(page, overview, STANDING_BROKEN, SIZE_MAX);
	section_folded_causes(page, overview, SIZE_MAX, add_causes);
}
