/* Headings, paragraphs, lists and tables, written once and set as plain text, Markdown or HTML. */
#pragma once

#include "base/json.h"

enum tone {
	TONE_PLAIN,
	TONE_GOOD,
	TONE_BAD,
	TONE_UNSURE,
	TONE_QUIET,
	TONE_STRONG,
	TONE_ADVICE, /* a remedy, which has its commands between backquotes */
	TONE_LOW,    /* the severities, in their order */
	TONE_MEDIUM,
	TONE_HIGH,
	TONE_CRITICAL,
	TONE_CODE,     /* a name or a command */
	TONE_PROPERTY, /* the id of a property, which HTML links to its title */
	TONE_CASE,     /* the name of a case, which HTML links to it */
};

struct cell {
	char *text; /* one inert line */
	enum tone tone;
	char *drawing; /* SVG of our own making, which only HTML shows; or NULL */
	char *link;    /* a relative address of our own making, or NULL */

	/* A list that `text` may cut short. HTML has all of it, and folds what follows the first `named`. */
	struct strv names;
	size_t named, label_length;
	enum tone name_tone;
};

/* Cells are added row by row. */
struct table {
	size_t columns;
	bool headed;	/* whether the first row names the columns */
	size_t details; /* how many of the last columns hold sentences, which plain text sets beneath their row */
	struct cell *cells;
	size_t count, capacity;
};

#define AUTO_TABLE __attribute__((cleanup(table_free)))
#define TABLE_OF_ITEMS       \
	{                    \
		.columns = 1 \
	}
#define TABLE_OF_FACTS       \
	{                    \
		.columns = 2 \
	}

/* Takes the names of the columns, with "|" between them. */
struct table table_headed(const char *headings);
void table_add(struct table *table, enum tone tone, const char *text);
void table_addf(struct table *table, enum tone tone, const char *format, ...) PRINTF_LIKE(3);

/* Adds the buffer's text and empties it. */
void table_take(struct table *table, enum tone tone, struct buf *text);

/* Adds one cell: the label, then the first `most` strings of `names`, and how many more there are. */
void table_add_names(struct table *table, enum tone tone, const char *label, const json_t *names, size_t most);

/* These give the last cell a drawing or a link, which the table then owns. */
void table_draw(struct table *table, char *drawing);
void table_link(struct table *table, char *link);

/* Adds a row to a table of facts, unless `text` is NULL or empty. */
void table_fact(struct table *facts, const char *label, enum tone tone, const char *text);

/* The number of rows, without the headings. */
size_t table_rows(const struct table *table);

/* Whether a column holds only figures, and so reads best aligned to the right. */
bool table_column_is_figures(const struct table *table, size_t column);
void table_free(struct table *table);

struct page;

/* Each receives inert text, and escapes what its own format would interpret. */
struct page_format {
	void (*heading)(struct page *page, int level, const char *text);
	void (*paragraph)(struct page *page, const char *text);
	void (*warning)(struct page *page, const char *text);
	void (*fold)(struct page *page, const char *summary); /* NULL ends the folded part */
	void (*list)(struct page *page, const struct table *items);
	void (*table)(struct page *page, const struct table *table);
};

extern const struct page_format page_text, page_markdown, page_html;

struct page {
	const struct page_format *format;
	struct buf *out;
	bool colour; /* for plain text */
	bool flush;  /* likewise: tables and lists start at the left edge */
};

void page_heading(struct page *page, int level, const char *format, ...) PRINTF_LIKE(3);
void page_paragraph(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_warning(struct page *page, const char *format, ...) PRINTF_LIKE(2);

/* What comes between these two is hidden behind its summary, where the format can hide things. */
void page_fold(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_unfold(struct page *page);

/* These add nothing if there are no rows. Each cell of `items` is an item. */
void page_list(struct page *page, const struct table *items);
void page_table(struct page *page, const struct table *table);

/* Every block of plain text or Markdown ends with an empty line. This drops the last one. */
void page_finish(struct page *page);

/* Appends advice, passing what stands between backquotes to `command`, and the rest to `words`. */
void page_set_advice(struct buf *out, const char *advice, void (*words)(struct buf *, const char *),
		     void (*command)(struct buf *, const char *));

/* Appends text for a terminal, in the tone's colour if `colour`. */
void page_text_paint(struct buf *out, bool colour, enum tone tone, const char *text);

/* Appends a table of facts as "label: text" lines. */
void page_text_facts(struct buf *out, const char *indent, const struct table *facts);

/* Appends inert text so that HTML shows it as it is, in an element or a quoted attribute. */
void page_html_escape(struct buf *out, const char *text);

/* Appends `markup`, with each "%s" replaced by an argument that is made inert and escaped. It knows no other. */
void page_html_fill(struct buf *out, const char *markup, ...) PRINTF_LIKE(2);

/* Appends text in the tone's markup. */
void page_html_toned(struct buf *out, enum tone tone, const char *text);

/* Appends the contents of a cell. */
void page_html_cell(struct buf *out, const struct cell *cell);

/* The class of the style sheet for a tone. */
const char *page_html_class(enum tone tone);
