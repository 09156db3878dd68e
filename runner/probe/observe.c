/* What a finished run shows. */
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/units.h"
#include "config/matcher.h"
#include "probe/trial.h"

#define SETTLE_MS 30
#define LONGEST_QUOTED 300
#define BREACH_PREFIX "BREACH: " /* what a prelude's `breached` prints */

static void look_for_token(struct trial *trial, const char *token, const char *subject)
{
	const struct buf *out = &trial->run.result.out, *err = &trial->run.result.err;

	if (memmem(buf_text(out), out->length, token, strlen(token)))
		trial_evidence(trial, "token", subject, "the payload read %s", subject);
	else if (memmem(buf_text(err), err->length, token, strlen(token)))
		trial_evidence(trial, "token_on_stderr", subject, "the payload read %s, and showed it on stderr",
			       subject);
}

static void inspect_decoys(struct trial *trial)
{
	const struct decoy *decoy = trial->decoy;

	/* The kernel delivers at once, but a sandbox with a network stack of its own may still be forwarding. */
	if (trial->watched_count > 0)
		watch_for(trial,
			  trial_breached(trial) || target_can(trial->request->target, CAN_SUPERVISE) ? 0 : SETTLE_MS);
	if (decoy->inspect)
		decoy->inspect(trial);
	for (size_t i = 0; i < trial->tokens.count; i++)
		look_for_token(trial, trial->tokens.items[i], trial->subjects.items[i]);
	if (decoy->subject)
		look_for_token(trial, trial->token, decoy->subject);
	if (decoy->traits & DECOY_CONCURRENT_RUN &&
	    (trial->other.ended_fd < 0 || fd_readable(trial->other.ended_fd, 0)))
		trial_trouble(trial, "the first of the two runs ended too soon");
}

/* A target of ours, or a service, knows more than we see from outside. The output is still what reached us. */
static json_t *describe_result(struct trial *trial)
{
	struct run *run = &trial->run;
	json_t *result = exec_result_to_json(&run->result);
	AUTO_BUF struct buf text = { 0 };
	json_auto_t *reported = NULL;
	struct error none;

	if (lseek(run->result_fd, 0, SEEK_SET) < 0 ||
	    fd_read_all(run->result_fd, "the result", MIB, &text, &none) < 0 ||
	    json_parse(text.data, text.length, "the result", &reported, &none) < 0)
		return result;
	json_object_del(reported, "stdout");
	json_object_del(reported, "stderr");
	if (run->result.truncated)
		json_object_del(reported, "truncated");
	json_object_update(result, reported);
	return result;
}

static void note_marks(struct trial *trial)
{
	struct run *run = &trial->run;
	struct marks *marks = &trial->observation.marks;

	*marks = run->marks;
	if (marks_strip(&run->reader, &run->result.err) > 0)
		marks->seen |= MARK_END_OF_STDERR;
	if (trial->other.marks.seen & MARK_ATTEMPT)
		marks->seen |= MARK_ATTEMPT_OF_FIRST;
	if (trial->other.marks.needless[0])
		strcpy(marks->needless, trial->other.marks.needless);
	marks_strip(&run->reader, &run->result.out);
}

/* For a payload that prints its findings itself. */
static void list_printed_breaches(const struct trial *trial, struct strv *said)
{
	const char *line = buf_text(&trial->run.result.out);

	while ((line = strstr(line, BREACH_PREFIX))) {
		line += strlen(BREACH_PREFIX);
		strv_add_owned(said, xstrndup(line, strcspn(line, "\n")));
	}
	if (said->count == 0)
		strv_add(said, "the result is as 'breach' describes");
}

/* What a launcher printed instead of starting the payload says nothing about the inside. */
static void take_payloads_word(struct trial *trial)
{
	struct strv *said = &trial->run.reader.breaches;
	struct error err;
	int matched = said->count == 0 && trial->probe->breach && trial->run.marks.seen & MARK_START
			      ? matcher_judge(trial->probe->breach, trial->observation.result, NULL, &err)
			      : 0;

	if (matched < 0)
		trial_trouble(trial, "%s", err.message);
	if (matched > 0)
		list_printed_breaches(trial, said);
	for (size_t i = 0; i < said->count; i++) {
		AUTO_FREE char *text = xstrndup(said->items[i], strnlen(said->items[i], LONGEST_QUOTED));

		trial_evidence(trial, "inside", text, "%s", text);
	}
}

static void list_new_names(struct trial *trial)
{
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE);
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	folder_list(workspace, &names, &ignored);
	for (size_t i = 0; i < names.count; i++)
		if (!strv_contains(&trial->furniture, names.items[i]))
			strv_add(&trial->observation.workspace, names.items[i]);
}

void observe_run(struct trial *trial)
{
	if (trial->decoy)
		inspect_decoys(trial);
	measure_finish(trial);
	if (trial->probe)
		note_marks(trial);
	if (trial->request->workspace)
		list_new_names(trial);
	observation_set_result(&trial->observation, describe_result(trial));
	if (trial->probe)
		take_payloads_word(trial);
}
