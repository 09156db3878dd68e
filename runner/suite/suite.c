/* Loading goes on after a mistake, so that one run names all of them. The caller runs nothing if there was one. */
#include "suite/suite.h"

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "config/document.h"
#include "config/yaml.h"
#include "suite/case.h"
#include "suite/layers.h"
#include "suite/matrix.h"

char *suite_case_name(const json_t *definition)
{
	return xasprintf("%s/%s", json_get_text(definition, "suite", ""), json_get_text(definition, "id", ""));
}

void suite_set_refuse(struct suite_set *set, const struct error *mistake)
{
	if (set->mistakes.count < SUITE_MOST_MISTAKES && !strv_contains(&set->mistakes, mistake->message))
		strv_add(&set->mistakes, mistake->message);
}

void suite_set_free(struct suite_set *set)
{
	json_decref(set->cases);
	json_decref(set->by_name);
	json_decref(set->templates);
	json_decref(set->suites);
	strv_free(&set->files);
	strv_free(&set->mistakes);
	for (enum companion kind = 0; kind < COMPANION_COUNT; kind++)
		strv_free(&set->companions[kind]);
	*set = (struct suite_set){ 0 };
}

/* Reads all but the cases and defaults, which stay nodes. */
static json_t *read_header(const struct reader *reader, struct node_pool *pool, const struct node *document)
{
	if (document->kind != NODE_MAP)
		return reader_mismatch(reader, document, "a suite, with the keys 'version', 'suite' and 'cases'");
	if (!document_check_version(reader, document))
		return NULL;

	struct node *header = node_map(pool, document, document->count);
	for (size_t i = 0; i < document->count; i++) {
		const struct node *key = node_key(document, i), *value = node_value(document, i);

		if (node_spells(key->text, "cases"))
			value = node_list(pool, value, 0);
		else if (node_spells(key->text, "defaults"))
			value = node_map(pool, value, 0);
		/* Keys that begin with x- are the user's own, as a place for anchors. */
		if (!text_starts_with(key->text, "x-"))
			node_put(header, key, value);
	}

	json_auto_t *normal = reader_map(reader, header, suite_fields);
	if (!normal || !case_check_name(READER_AT(reader, "suite", 0), node_get(header, "suite"),
					json_object_get(normal, "suite")))
		return NULL;
	return TAKE(normal);
}

/* The suite's own `category`, `tags` and so on are defaults too. */
static const struct node *read_defaults(const struct loading *loading, struct node_pool *pool,
					const struct node *document)
{
	static const char *const inherited[] = { "category", "component", "tags", "requires" };
	const struct node *defaults = node_get(document, "defaults"), *top = node_map(pool, document, 0);
	struct grammar grammar;

	for (size_t i = 0; i < COUNT_OF(inherited); i++)
		top = layer_with(pool, top, inherited[i], node_get(document, inherited[i]));
	if (!defaults || node_is_null(defaults))
		return top;
	if (!case_check_keys(loading, defaults, true))
		return NULL;
	grammar_init(&grammar, loading->vocabulary, NULL, false);
	return layer_merge(pool, top, defaults, grammar.fields);
}

static const struct node *find_cases(const struct reader *reader, const struct node *document)
{
	const struct node *cases = node_get(document, "cases");

	if (cases->kind != NODE_LIST)
		return reader_mismatch(READER_AT(reader, "cases", 0), cases, "a list, with '- ' before each case");
	return cases->count ? cases
			    : reader_fail(reader, cases, "the suite has no cases, so there is nothing to check");
}

static bool load_document(struct loading *loading, const struct node *document, const char *digest)
{
	AUTO_NODES struct node_pool pool = { 0 };
	json_auto_t *header = read_header(loading->reader, &pool, document);
	const struct node *cases = header ? find_cases(loading->reader, document) : NULL;
	struct suite_set *set = loading->set;
	size_t refused = 0;

	loading->defaults = cases ? read_defaults(loading, &pool, document) : NULL;
	if (!loading->defaults)
		return false;
	loading->suite_name = json_object_get(header, "suite");
	json_array_append_new(set->suites, json_pack("{sO so ss sb}", "name", loading->suite_name, "file",
						     json_from_text(loading->source->shown), "sha256", digest,
						     "bundled", loading->source->bundled));
	for (size_t i = 0; i < cases->count && refused < SUITE_MOST_MISTAKES && !loading->over_limit; i++) {
		if (case_load(loading, cases->items[i]))
			continue;
		suite_set_refuse(set, loading->reader->err);
		refused++;
	}
	return true;
}

/* Counts before anything is built, so that a refusal is quick. */
static bool check_size(const struct reader *reader, const struct node *documents)
{
	size_t count = 0;

	if (documents->count == 0)
		return reader_fail(reader, documents, "the file is empty");
	for (size_t d = 0; d < documents->count; d++) {
		const struct node *cases = node_get(documents->items[d], "cases");
		const struct node *defaults = node_get(documents->items[d], "defaults");
		const struct node *shared = case_matrix(NULL, defaults);

		for (size_t i = 0; cases && cases->kind == NODE_LIST && i < cases->count; i++) {
			const struct node *entry = cases->items[i];
			const struct node *matrix = node_get(entry, "matrix") ? case_matrix(entry, NULL) : shared;

			count += matrix ? matrix_size(reader, matrix) ?: 1 : 1;
			if (count > SUITE_MOST_CASES)
				return reader_fail(reader, entry, "over the limit of %d cases in one file",
						   SUITE_MOST_CASES);
		}
	}
	return true;
}

/* COMPANION_COUNT for what can only be a suite. */
static enum companion companion_kind(const struct node *document)
{
	const struct node *cases = node_get(document, "cases");

	if (node_get(document, "suite"))
		return COMPANION_COUNT;
	if (node_get(document, "findings") || node_get(document, "skips") || (cases && cases->kind == NODE_MAP))
		return COMPANION_BASELINE;
	if (!cases && node_get(document, "causes"))
		return COMPANION_CAUSES;
	if (!cases && node_get(document, "profile") && !node_get(document, "target"))
		return COMPANION_PROFILE;
	return !cases && node_get(document, "target") ? COMPANION_TARGET : COMPANION_COUNT;
}

/*
 * A folder of suites may hold target files and baselines too. One that was named as a suite is a mistake, since passing
 * over it would run less than was asked for. Causes have no flag, and are always taken.
 */
static bool pass_over(const struct loading *loading, const struct node *document, enum companion kind)
{
	static const char *const advice[COMPANION_COUNT] = {
		[COMPANION_TARGET] = "this is a target file, not a suite; name it with --target",
		[COMPANION_BASELINE] = "this is a baseline, not a suite; name it with --baseline",
		[COMPANION_PROFILE] = "this is a profile, not a suite; name it with --profile",
	};

	if (advice[kind] && !loading->source->in_folder && !loading->set->welcomes_companions)
		return reader_fail(loading->reader, document, "%s", advice[kind]);
	if (!loading->source->bundled || !loading->source->in_folder)
		strv_add(&loading->set->companions[kind], loading->source->path);
	return true;
}

void suite_load_text(struct suite_set *set, const struct suite_vocabulary *vocabulary,
		     const struct suite_source *source)
{
	AUTO_NODES struct node_pool pool = { 0 };
	const struct node *documents;
	char digest[SHA256_HEX_SIZE];
	struct error err;
	const struct reader reader = { .file = source->path, .err = &err };
	struct loading loading = { set, vocabulary, source, &reader };

	if (!set->cases) {
		set->cases = json_array();
		set->by_name = json_object();
		set->suites = json_array();
	}
	if (yaml_read(&pool, source->bytes, source->length, source->path, &documents, &err) < 0 ||
	    !check_size(&reader, documents)) {
		suite_set_refuse(set, &err);
		return;
	}
	sha256_hex(source->bytes, source->length, digest);
	for (size_t i = 0; i < documents->count && set->mistakes.count < SUITE_MOST_MISTAKES && !loading.over_limit;
	     i++) {
		const struct node *document = documents->items[i];
		enum companion kind = companion_kind(document);

		if (!(kind < COMPANION_COUNT ? pass_over(&loading, document, kind)
					     : load_document(&loading, document, digest)))
			suite_set_refuse(set, &err);
	}
}
