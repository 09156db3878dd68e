#include "service/audit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"

struct audit_log {
	int fd;
	char *path;
	pthread_mutex_t lock; /* the file's own lock keeps out only other processes */
	atomic_int failure;
};

int audit_open(const char *path, struct audit_log **log, struct error *err)
{
	*log = NULL;
	if (!path)
		return 0;

	int fd = file_open_log(path, 0600);
	if (fd < 0)
		return error_set(err, errno, "cannot open the audit log %s", path);
	*log = xmalloc(sizeof **log);
	**log = (struct audit_log){ .fd = fd, .path = xstrdup(path), .lock = PTHREAD_MUTEX_INITIALIZER };
	return 0;
}

/* For a plain command, the hash is of its words, each followed by a NUL. */
static json_t *code_hash(const struct job *job)
{
	AUTO_BUF struct buf words = { 0 };
	const struct buf *code = job->language ? &job->code : &words;
	char hex[SHA256_HEX_SIZE];

	for (size_t i = 0; !job->language && i < job->args.count; i++)
		buf_append(&words, job->args.items[i], strlen(job->args.items[i]) + 1);
	sha256_hex(buf_text(code), code->length, hex);
	return json_string(hex);
}

static json_t *rules_met(const json_t *validation)
{
	const json_t *findings = json_object_get(validation, "findings");
	json_t *rules = json_array();

	for (size_t i = 0; i < json_array_size(findings); i++) {
		const char *rule = json_get_text(json_array_get(findings, i), "rule", "");

		if (!json_has_text(rules, rule))
			json_array_append_new(rules, json_string(rule));
	}
	return rules;
}

void audit_record(struct audit_log *log, const struct audit_entry *entry)
{
	if (!log)
		return;

	const json_t *result = entry->result, *validation = json_object_get(result, "validation");
	const struct job *job = entry->job;
	char stamp[CLOCK_STAMP_SIZE];

	clock_stamp(stamp);
	json_auto_t *line =
		json_pack("{si ss ss sO? so ss? so ss? so ss so sb ss? sO? sO? sO?}", "version", 1, "time", stamp,
			  "source", entry->source, "id", entry->id, "target", json_from_text(entry->target), "language",
			  job->language ? job->language->name : NULL, "code_sha256", code_hash(job), "risk",
			  json_get_text(validation, "risk", NULL), "rules", rules_met(validation), "decision",
			  entry->decision, "limits", limits_to_json(&job->limits), "network", job->network, "outcome",
			  json_get_text(result, "status", NULL), "exit_code", json_object_get(result, "exit_code"),
			  "signal", json_object_get(result, "signal"), "run_ms",
			  json_object_get(json_object_get(result, "time"), "run_ms"));

	if (job->policy.allowed_hosts.count > 0)
		json_object_set_new(line, "allow_hosts", json_from_strv(&job->policy.allowed_hosts));
	json_object_set_new(line, "connections", json_incref(json_object_get(result, "connections")) ?: json_null());

	AUTO_BUF struct buf text = { 0 };
	json_append_line(&text, line);
	pthread_mutex_lock(&log->lock);
	if (fd_append_line(log->fd, &text) < 0)
		log->failure = errno;
	pthread_mutex_unlock(&log->lock);
}

int audit_check(const struct audit_log *log, struct error *err)
{
	return log && log->failure ? error_set(err, log->failure, "cannot write the audit log %s", log->path) : 0;
}

void audit_close(struct audit_log **log)
{
	if (!*log)
		return;
	close((*log)->fd);
	free((*log)->path);
	free(TAKE(*log));
}
