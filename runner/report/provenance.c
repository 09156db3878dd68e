#include "report/provenance.h"

#include "base/encoding.h"
#include "report/explain.h"
#include "report/page/shown.h"

#define LONGEST_VALUE 1024

static void add_value(struct table *facts, const char *label, enum tone tone, const json_t *value)
{
	AUTO_BUF struct buf text = { 0 };
	const char *key;
	json_t *member;

	json_object_foreach ((json_t *)value, key, member) {
		if (json_is_null(member) || json_is_false(member))
			continue;
		buf_printf(&text, "%s%s=", text.length ? ", " : "", key);
		shown_value(&text, member, LONGEST_VALUE);
	}
	if (json_is_array(value))
		shown_list(&text, value, ", ");
	else if (value && !json_is_object(value) && !json_is_null(value))
		shown_value(&text, value, LONGEST_VALUE);
	table_fact(facts, label, tone, buf_text(&text));
}

static void add_target(struct table *facts, const json_t *target)
{
	AUTO_BUF struct buf command = { 0 };

	explain_launcher(&command, target);
	add_value(facts, "target", TONE_PLAIN, json_object_get(target, "name"));
	table_fact(facts, "target command", TONE_CODE, buf_text(&command));
	add_value(facts, "target version", TONE_PLAIN, json_object_get(target, "version"));
	add_value(facts, "image", TONE_PLAIN, json_object_get(target, "image_ids"));
	add_value(facts, "placement", TONE_PLAIN, json_object_get(target, "placement"));
	add_value(facts, "defences switched off", TONE_BAD, json_object_get(target, "without"));
	add_value(facts, "target limits", TONE_PLAIN, json_object_get(target, "limits"));
	add_value(facts, "enforcement", TONE_PLAIN, json_object_get(target, "enforcement"));
}

static void add_features(struct table *facts, const char *label, json_t *features, bool present)
{
	json_auto_t *names = json_array();
	const char *name;
	json_t *feature;

	json_object_foreach (features, name, feature)
		if (json_get_bool(feature, "present", false) == present)
			json_array_append_new(names, json_from_text(name));
	add_value(facts, label, TONE_PLAIN, names);
}

static void add_host(struct table *facts, const char *label, const json_t *host)
{
	table_add(facts, TONE_PLAIN, label);
	table_addf(facts, TONE_PLAIN, "%s, as %s; kernel %s on %s; %lld processors",
		   json_get_text(host, "hostname", "?"), json_get_text(host, "user", "?"),
		   json_get_text(host, "kernel", "?"), json_get_text(host, "machine", "?"),
		   json_get_int(host, "cpus", 0));
}

static void add_hosts(struct table *facts, const json_t *results)
{
	const json_t *host = json_object_get(results, "host"), *shard;

	add_host(facts, "host", host);
	add_features(facts, "host has", json_object_get(host, "features"), true);
	add_features(facts, "host lacks", json_object_get(host, "features"), false);
	FOR_EACH_ITEM (shard, json_object_get(results, "shards")) {
		AUTO_FREE char *label = xasprintf("shard %lld", json_get_int(shard, "index", 0));
		AUTO_FREE char *lacks = xasprintf("%s lacks", label);

		add_host(facts, label, json_object_get(shard, "host"));
		add_features(facts, lacks, json_inner(shard, "host", "features"), false);
	}
}

void provenance_facts(struct table *facts, const json_t *results)
{
	const char *key;
	json_t *value;

	add_value(facts, "started", TONE_PLAIN, json_object_get(results, "started"));
	table_fact(facts, "took", TONE_PLAIN, shown_figure(json_get_number(results, "duration_ms", 0), "ms").text);
	json_object_foreach (json_object_get(results, "labels"), key, value) {
		AUTO_FREE char *label = xasprintf("label %s", key);

		add_value(facts, label, TONE_PLAIN, value);
	}
	table_add(facts, TONE_PLAIN, "product");
	table_addf(facts, TONE_PLAIN, "sandproof %s", json_inner_text(results, "product", "version", "?"));
	add_target(facts, json_object_get(results, "target"));
	add_hosts(facts, results);
	add_value(facts, "settings", TONE_PLAIN, json_object_get(results, "settings"));
	if (json_get_bool(results, "redacted", false))
		table_fact(facts, "redacted", TONE_PLAIN, "host names, users and paths are masked");
}

void provenance_suites(struct table *facts, const json_t *results)
{
	const json_t *suite;

	FOR_EACH_ITEM (suite, json_object_get(results, "suites")) {
		table_addf(facts, TONE_PLAIN, "suite %s", json_get_text(suite, "name", "?"));
		table_addf(facts, TONE_CODE, "sha256:%s %s", json_get_text(suite, "sha256", "?"),
			   json_get_text(suite, "file", ""));
	}
}

void provenance_suites_digest(struct table *facts, const json_t *results)
{
	const json_t *suites = json_object_get(results, "suites"), *suite;
	AUTO_BUF struct buf hashes = { 0 };
	char digest[SHA256_HEX_SIZE];

	FOR_EACH_ITEM (suite, suites)
		buf_printf(&hashes, "%s\n", json_get_text(suite, "sha256", ""));
	sha256_hex(buf_text(&hashes), hashes.length, digest);
	table_addf(facts, TONE_PLAIN, "hash of the hashes of %zu suite%s", json_array_size(suites),
		   plural(json_array_size(suites)));
	table_addf(facts, TONE_CODE, "sha256:%s", digest);
}
