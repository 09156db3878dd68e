/* How much of the catalogues, the defences and the code was exercised. */
#include "base/text.h"
#include "report/page/shown.h"
#include "report/record.h"
#include "report/sections/plot.h"
#include "report/sections/sections.h"

#define MOST_NAMED 3

static const char *const code_figures[] = { "line_covered", "line_total", "branch_covered", "branch_total" };

bool defence_was_caught(const json_t *defence)
{
	return json_get_bool(defence, "caught", json_array_size(json_object_get(defence, "caught_by")) > 0);
}

static void add_share(struct table *table, double part, double whole)
{
	table_addf(table, TONE_PLAIN, "%.0f of %.0f", part, whole);
	table_add(table, TONE_PLAIN, shown_share(part, whole).text);
	table_draw(table, plot_share(part, whole));
}

static void add_measure(struct table *table, const char *name, double part, double whole)
{
	table_add(table, TONE_PLAIN, name);
	add_share(table, part, whole);
}

static void add_catalogue(struct table *table, const char *name, const json_t *measured)
{
	add_measure(table, name, (double)json_array_size(json_object_get(measured, "exercised")),
		    json_get_number(measured, "total", 0));
}

static void add_figures(json_t *sums, const json_t *file)
{
	for (size_t i = 0; i < COUNT_OF(code_figures); i++)
		json_object_set_new(sums, code_figures[i],
				    json_real(json_get_number(sums, code_figures[i], 0) +
					      json_get_number(file, code_figures[i], 0)));
}

/* The folder of a source file, to two levels. The caller frees it. */
static char *component_of(const json_t *file)
{
	const char *path = json_get_text(file, "filename", "");
	const char *first = strchr(path, '/'), *second = first ? strchr(first + 1, '/') : NULL;

	return first ? xstrndup(path, (size_t)((second ?: first) - path)) : xstrdup(".");
}

static void add_code_by_component(struct page *page, const json_t *files)
{
	AUTO_TABLE struct table table = table_headed("component|lines|share|branches|share");
	json_auto_t *components = json_object();
	json_t *file, *sums;
	const char *name;

	FOR_EACH_ITEM (file, files) {
		AUTO_FREE char *component = component_of(file);

		add_figures(json_member(components, component, json_object), file);
	}
	json_object_foreach (components, name, sums) {
		table_add(&table, TONE_CODE, name);
		for (size_t i = 0; i < COUNT_OF(code_figures); i += 2)
			add_share(&table, json_get_number(sums, code_figures[i], 0),
				  json_get_number(sums, code_figures[i + 1], 0));
	}
	page_heading(page, 3, "Code, by component");
	page_table(page, &table);
}

static void add_mutation(struct page *page, const json_t *defences)
{
	AUTO_TABLE struct table table = table_headed("defence|what it does|its loss was|by|also switched off");
	const json_t *defence;

	FOR_EACH_ITEM (defence, defences) {
		bool caught = defence_was_caught(defence);
		struct buf names = { 0 };

		table_add(&table, TONE_CODE, json_get_text(defence, "name", ""));
		table_add(&table, TONE_PLAIN, json_get_text(defence, "summary", ""));
		table_add(&table, caught ? TONE_GOOD : TONE_BAD, caught ? "caught" : "missed");
		shown_some(&names, json_object_get(defence, "caught_by"), MOST_NAMED);
		table_take(&table, TONE_PLAIN, &names);
		shown_list(&names, json_object_get(defence, "covered_by"), ", ");
		table_take(&table, TONE_PLAIN, &names);
	}
	page_heading(page, 3, "Mutation");
	page_paragraph(page, "Each defence was switched off in turn, together with any that overlap it on purpose.");
	page_table(page, &table);
}

static double count_false_holds(const json_t *sabotages)
{
	const json_t *sabotage;
	size_t count = 0;

	FOR_EACH_ITEM (sabotage, sabotages)
		count += json_array_size(json_object_get(sabotage, "false_holds"));
	return (double)count;
}

static void add_sabotage(struct page *page, const json_t *document)
{
	static const char *const counts[] = { "probes", "breached", "unjudged", "defended" };
	AUTO_TABLE struct table table =
		table_headed("sabotage|what it does|probes|breached|not judged|rightly held|false holds");
	const json_t *sabotages = json_object_get(document, "sabotages"), *sabotage;

	FOR_EACH_ITEM (sabotage, sabotages) {
		AUTO_BUF struct buf names = { 0 };

		table_add(&table, TONE_CODE, json_get_text(sabotage, "name", ""));
		table_add(&table, TONE_PLAIN, json_get_text(sabotage, "description", ""));
		for (size_t i = 0; i < COUNT_OF(counts); i++)
			table_addf(&table, TONE_PLAIN, "%lld", json_get_int(sabotage, counts[i], 0));
		shown_list(&names, json_object_get(sabotage, "false_holds"), ", ");
		table_add(&table, names.length ? TONE_BAD : TONE_GOOD, names.length ? names.data : "none");
	}
	page_heading(page, 3, "Sabotage");
	page_paragraph(
		page,
		"%lld probes ran under %zu launchers that isolate nothing and spoil the run in some way. False "
		"holds: %.0f in %lld runs. A probe rightly holds only where the sabotage is the defence that it tests.",
		json_get_int(document, "probes", 0), json_array_size(sabotages), count_false_holds(sabotages),
		json_get_int(document, "runs", 0));
	page_table(page, &table);
}

void section_coverage(struct page *page, const struct report *report)
{
	const json_t *defences = json_object_get(report->extras.mutation, "defences"), *item;
	const json_t *files = json_object_get(report->extras.code_coverage, "files"),
		     *sabotage = report->extras.sabotage;
	AUTO_TABLE struct table table = table_headed("measure|covered|share");
	json_auto_t *code = json_object();
	double caught = 0;

	FOR_EACH_ITEM (item, defences)
		caught += defence_was_caught(item);
	FOR_EACH_ITEM (item, files)
		add_figures(code, item);
	add_catalogue(&table, "properties exercised", json_object_get(report->coverage, "properties"));
	add_catalogue(&table, "validator rules triggered", json_object_get(report->coverage, "rules"));
	add_catalogue(&table, "languages exercised", json_object_get(report->coverage, "languages"));
	if (defences)
		add_measure(&table, "defences whose loss is caught", caught, (double)json_array_size(defences));
	if (sabotage)
		add_measure(&table, "sabotaged runs with no false hold",
			    json_get_number(sabotage, "runs", 0) -
				    count_false_holds(json_object_get(sabotage, "sabotages")),
			    json_get_number(sabotage, "runs", 0));
	for (size_t i = 0; files && i < COUNT_OF(code_figures); i += 2)
		add_measure(&table, i ? "branches of code taken" : "lines of code run",
			    json_get_number(code, code_figures[i], 0), json_get_number(code, code_figures[i + 1], 0));
	page_heading(page, 2, "Coverage");
	page_table(page, &table);
	if (files)
		add_code_by_component(page, files);
	if (defences)
		add_mutation(page, defences);
	if (sabotage)
		add_sabotage(page, sabotage);
}
