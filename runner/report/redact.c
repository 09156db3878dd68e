#include "report/redact.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"
#include "probe/trial.h"
#include "report/record.h"

#define MASKED_FOLDER "/redacted"

struct masks {
	json_t *known;	       /* private text -> its mask: hosts, users, and the paths that the run was given */
	json_t *found;	       /* likewise, for paths met along the way */
	const char *published; /* the input of the case at hand, if that is a bundled one */
	size_t hosts, users, paths;
};

/* Words of our own, which stay whatever a host or user happens to be called. */
static const char *const vocabulary_keys[] = {
	"suite",   "id",       "category", "action", "outcome",	 "verdict",   "status",	    "kind",	"placement",
	"product", "severity", "property", "tags",   "language", "component", "catalogues", "syscalls", "enforcement",
	"sha256",  "digest",   "title",	   "remedy", "requires", "fail_on",   "without",    "defences", "sabotages",
	"impact",  "cause",    "profile",  "rule",   "risk",	 "filename",  "started",    NULL,
};

/* The same on every Linux machine, or inside the sandbox. */
static const char *const public_folders[] = {
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/bin",	  "/sbin", "/lib",
	"/lib64",   "/proc",	 "/dev",     "/code",	   MASKED_FOLDER, NULL,
};
static const char *const public_paths[] = {
	"/usr",	       "/etc",		 "/tmp",
	"/run",	       "/var",		 "/var/tmp",
	"/sys",	       "/home",		 "/opt",
	"/work",       "/sys/fs/cgroup", "/etc/passwd",
	"/etc/shadow", "/etc/hosts",	 "/etc/resolv.conf",
	NULL,
};

static bool is_public(const char *path)
{
	for (const char *const *folder = public_folders; *folder; folder++)
		if (path_within(path, *folder) && !strstr(path, "/root/") && !strstr(path, "/../"))
			return true;
	return path[strspn(path, "/")] == '\0' || text_in(path, public_paths);
}

static bool in_word(char c)
{
	return isalnum((unsigned char)c);
}

static bool in_path(char c)
{
	return c && !isspace((unsigned char)c) && !strchr("\"'`,:;()[]{}<>|=\\", c);
}

static const char *mask_for_path(struct masks *masks, json_t *table, const char *path)
{
	if (!json_object_get(table, path))
		json_object_set_new(table, path, json_from_format(MASKED_FOLDER "/%zu", ++masks->paths));
	return json_get_text(table, path, MASKED_FOLDER);
}

static void learn_name(struct masks *masks, const char *name, const char *kind, size_t *count)
{
	if (name && *name && !json_object_get(masks->known, name))
		json_object_set_new(masks->known, name, json_from_format("%s-%zu", kind, ++*count));
}

static void learn_host(struct masks *masks, json_t *host)
{
	const char *name = json_get_text(host, "hostname", ""), *user = json_get_text(host, "user", NULL);
	AUTO_FREE char *short_name = xstrndup(name, strcspn(name, "."));

	learn_name(masks, name, "host", &masks->hosts);
	if (!json_object_get(masks->known, short_name) && *short_name)
		json_object_set(masks->known, short_name, json_object_get(masks->known, name));
	/* "root" names nobody, and elsewhere it is an ordinary word. */
	if (text_equal(user, "root"))
		json_set_text(host, "user", "user-0");
	else
		learn_name(masks, user, "user", &masks->users);
}

/* These may be relative, or hold spaces, so they could not be told from the text around them. */
static void learn_path(struct masks *masks, const char *path)
{
	if (path && *path && !is_public(path))
		mask_for_path(masks, masks->known, path);
}

static void learn_target(struct masks *masks, const json_t *target)
{
	static const char *const lists[] = { "command", "needs", "decoy_dirs" };
	const json_t *word;

	learn_path(masks, json_get_text(target, "file", NULL));
	if (json_get_text(target, "cwd", "")[0] == '/')
		learn_path(masks, json_get_text(target, "cwd", NULL));
	FOR_EACH_ITEM (word, json_object_get(target, "files"))
		learn_path(masks, json_get_text(word, "path", NULL));
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		FOR_EACH_ITEM (word, json_object_get(target, lists[i]))
			if (json_is_string(word) && strspn(json_string_value(word), "./") > 0 &&
			    strchr(json_string_value(word), '/'))
				learn_path(masks, json_string_value(word));
}

static void learn(struct masks *masks, json_t *document)
{
	json_t *item;

	learn_host(masks, json_object_get(document, "host"));
	FOR_EACH_ITEM (item, json_object_get(document, "shards"))
		learn_host(masks, json_object_get(item, "host"));
	learn_target(masks, json_object_get(document, "target"));
	if (json_object_get(document, "cases")) /* the baseline of a bench is a target's name */
		learn_path(masks, json_inner_text(document, "settings", "baseline", NULL));
	FOR_EACH_ITEM (item, json_object_get(document, "suites"))
		if (!json_get_bool(item, "bundled", false))
			learn_path(masks, json_get_text(item, "file", NULL));
}

/* The length of the longest known text that stands here as a whole, or 0. */
static size_t known_at(const struct masks *masks, const char *text, size_t at, const char **mask)
{
	size_t longest = 0;
	const char *private;
	json_t *value;

	if (at > 0 && in_word(text[at - 1]) && in_word(text[at]))
		return 0;
	json_object_foreach (masks->known, private, value) {
		size_t length = *private == text[at] ? strlen(private) : 0;

		if (length > longest && strncmp(text + at, private, length) == 0 && !in_word(text[at + length])) {
			longest = length;
			*mask = json_string_value(value);
		}
	}
	return longest;
}

static bool starts_a_path(const char *text, size_t at)
{
	if (text[at] != '/')
		return false;
	/* A reason quotes output as JSON, where a line begins after a backslash and a letter. */
	return at == 0 || !(in_word(text[at - 1]) || text[at - 1] == '}') || (at > 1 && text[at - 2] == '\\');
}

/* What a bundled case spells out is no secret, and neither is the arena's made-up home. */
static bool is_published(const struct masks *masks, const char *path)
{
	return masks->published && (path_within(path, WORLD_HOME) || strstr(masks->published, path));
}

/* The length of the private path that starts here, of which `known` bytes are already known to be one; or 0. */
static size_t path_at(struct masks *masks, const char *text, size_t known, const char **mask)
{
	size_t length = known;

	while (in_path(text[length]))
		length++;
	while (length > known && text[length - 1] == '.')
		length--;

	AUTO_FREE char *path = xstrndup(text, length);
	if (length == known || is_public(path) || (known == 0 && is_published(masks, path)))
		return known;
	*mask = mask_for_path(masks, masks->found, path);
	return length;
}

static void mask_string(struct masks *masks, json_t *string)
{
	const char *text = json_string_value(string);
	AUTO_BUF struct buf masked = { 0 };

	for (size_t at = 0; at < json_string_length(string);) {
		const char *mask = NULL;
		size_t length = known_at(masks, text, at, &mask);

		if (starts_a_path(text, at))
			length = path_at(masks, text + at, length, &mask);
		if (length > 0)
			buf_puts(&masked, mask);
		else
			buf_putc(&masked, text[at]);
		at += length > 0 ? length : 1;
	}
	json_string_setn_nocheck(string, buf_text(&masked), masked.length);
}

static bool is_left_alone(const char *parent, const char *key)
{
	if (text_equal(parent, "labels"))
		return false;
	if (text_equal(parent, "definition") && (text_equal(key, "input") || text_equal(key, "expect")))
		return true;
	return text_in(key, vocabulary_keys) || (!*parent && text_equal(key, "cases")); /* mask_case has done those */
}

/* NOLINTNEXTLINE(misc-no-recursion): the JSON parser bounds the depth */
static void mask_value(struct masks *masks, const char *name, json_t *value)
{
	const char *key;
	json_t *member;
	void *next;

	if (json_is_string(value))
		mask_string(masks, value);
	FOR_EACH_ITEM (member, value)
		mask_value(masks, name, member);
	json_object_foreach_safe (value, next, key, member) {
		/* The text beside it has the same bytes, but for those that are not UTF-8. */
		if (text_ends_with(key, "_base64"))
			json_object_del(value, key);
		else if (!is_left_alone(name, key))
			mask_value(masks, key, member);
	}
}

static bool exposes(const struct masks *masks, const json_t *record)
{
	AUTO_BUF struct buf text = { 0 };
	const char *mask;

	json_append(&text, json_inner(record, "definition", "input"), false);
	json_append(&text, json_inner(record, "definition", "expect"), false);
	for (size_t at = 0; at < text.length; at++)
		if (known_at(masks, text.data, at, &mask) > 0)
			return true;
	return false;
}

static void mask_case(struct masks *masks, json_t *record, bool bundled, struct strv *exposed)
{
	AUTO_BUF struct buf input = { 0 };

	json_append(&input, json_inner(record, "definition", "input"), false);
	masks->published = bundled ? buf_text(&input) : NULL;
	mask_value(masks, "cases", record);
	masks->published = NULL;
	if (!bundled && exposes(masks, record))
		strv_add_owned(exposed, suite_case_name(record));
}

void redact_documents(json_t *documents, struct strv *exposed)
{
	json_auto_t *known = json_object(), *found = json_object();
	struct masks masks = { known, found };
	json_t *document, *record;

	FOR_EACH_ITEM (document, documents)
		learn(&masks, document);
	FOR_EACH_ITEM (document, documents) {
		FOR_EACH_CASE (record, document)
			mask_case(&masks, record, record_is_bundled(document, record), exposed);
		mask_value(&masks, "", document);
		json_object_set_new(document, "redacted", json_true());
	}
}
