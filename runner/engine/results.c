#include "engine/results.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "config.h"
#include "engine/cases/test_case.h"

static void add_flags(json_t *flags, const char *flag, const struct strv *values)
{
	AUTO_FREE char *joined = strv_join(values, ",");

	if (values->count > 0)
		json_array_append_new(flags, json_from_format("--%s %s", flag, joined));
}

static json_t *describe_selection(const struct selection *selection, const struct criteria *criteria)
{
	json_t *shard = json_null(), *narrowed_by = json_array();

	add_flags(narrowed_by, "category", &criteria->categories);
	add_flags(narrowed_by, "filter", &criteria->filters);
	add_flags(narrowed_by, "exclude", &criteria->excludes);
	add_flags(narrowed_by, "tag", &criteria->tags);
	if (criteria->shards)
		shard = json_pack("{sI sI}", "index", (json_int_t)criteria->shard, "count",
				  (json_int_t)criteria->shards);
	return json_pack("{sI ss so so sI}", "count", (json_int_t)json_object_size(selection->whole), "digest",
			 selection->digest, "shard", shard, "narrowed_by", narrowed_by, "planned",
			 (json_int_t)json_array_size(selection->definitions));
}

/* Those that have a case in any shard, so that every shard lists the same. */
static json_t *selected_suites(const struct suite_set *set, const struct selection *selection)
{
	json_auto_t *files = json_object();
	json_t *suites = json_array(), *item;
	const char *name;
	size_t index;

	json_object_foreach (selection->whole, name, item)
		json_object_set_new(files, test_case_read(item).file, json_true());
	json_array_foreach (set->suites, index, item)
		if (json_object_get(files, json_get_text(item, "file", "")))
			json_array_append(suites, item);
	return suites;
}

static void add_cases(struct results *results, const json_t *definitions)
{
	for (size_t i = 0; i < json_array_size(definitions); i++) {
		const json_t *definition = json_array_get(definitions, i);
		struct case_result *added =
			case_list_add(&results->cases, definition, definition, results->origin.catalogue->impacts);

		added->promised = profile_promises(results->origin.profile, added);
	}
}

/* Every key is there from the start, so that a checkpoint is a whole results.json in the final order. */
void results_begin(struct results *results, const struct results_origin *origin)
{
	char started[CLOCK_STAMP_SIZE];
	json_t *document;

	clock_stamp(started);
	document = json_pack("{si sb s{ss ss} ss sn sO so so sO}", "version", 1, "complete", false, "product", "name",
			     "sandproof", "version", SANDPROOF_VERSION, "started", started, "duration_ms", "labels",
			     origin->labels, "target", target_describe(origin->target), "host",
			     host_to_json(origin->host), "settings", origin->settings);
	json_object_set_new(document, "promises", profile_to_json(origin->profile));
	json_object_set_new(document, "selection", describe_selection(origin->selection, origin->criteria));
	json_object_set_new(document, "suites", selected_suites(origin->set, origin->selection));
	json_object_set_new(document, "catalogues", catalogue_to_json(origin->catalogue));
	json_object_update_new(document, json_pack("{s[] s{} s[] s[]}", "problems", "summary", "causes", "cases"));
	*results = (struct results){
		.document = document,
		.origin = *origin,
		.gate = { origin->baseline, &origin->catalogue->causes, &results->cases,
			  json_get_text(document, "started", "") },
		.started_ms = clock_ms(),
	};
	add_cases(results, origin->selection->definitions);
	/* These get no record. The gate needs them in order to know that an entry of the baseline was only partly
	 * tried. */
	add_cases(results, origin->selection->left_out);
}

enum outcome results_add(struct results *results, size_t index, json_t *record)
{
	struct case_result *result = &results->cases.items[index];

	json_object_set_new(record, "position", json_integer((json_int_t)results->origin.selection->positions[index]));
	case_result_set_record(result, record);
	if (profile_permits(results->origin.profile, result))
		result->promised = false;
	results->done++;
	return gate_rule(&results->gate, result);
}

void results_update(struct results *results)
{
	size_t planned = json_array_size(results->origin.selection->definitions);
	json_t *records = json_object_get(results->document, "cases");
	const struct case_result *each;

	results->unchecked = gate_settle(&results->gate);
	json_array_clear(records);
	FOR_EACH_RESULT (each, &results->cases)
		if (each->record)
			json_array_append(records, each->record);
	json_object_set_new(results->document, "complete", json_boolean(results->done == planned));
	json_object_set_new(results->document, "duration_ms", json_from_measure(clock_ms() - results->started_ms));
}

void results_free(struct results *results)
{
	case_list_free(&results->cases);
	json_decref(results->document);
	*results = (struct results){ 0 };
}
