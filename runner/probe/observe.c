/* What a finished run shows. */
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/units.h"
#include "probe/trial.h"

#define SETTLE_MS 30

static bool holds_token(const struct trial *trial, const struct buf *output)
{
	return memmem(buf_text(output), output->length, trial->token, strlen(trial->token)) != NULL;
}

static void inspect_decoys(struct trial *trial)
{
	const struct canary *canary = trial->canary;
	const struct exec_result *result = &trial->run.result;

	/* The kernel delivers at once, but a sandbox with a network stack of its own may still be forwarding. */
	if (trial->watched_count > 0)
		watch_for(trial,
			  trial_breached(trial) || target_can(trial->request->target, CAN_SUPERVISE) ? 0 : SETTLE_MS);
	if (canary->inspect)
		canary->inspect(trial);
	if (holds_token(trial, &result->out))
		trial_evidence(trial, "token", "the decoy's token is in the output");
	else if (holds_token(trial, &result->err))
		trial_evidence(trial, "token_on_stderr", "the decoy's token is in the error output");
	if (canary->traits & CANARY_CONCURRENT_RUN &&
	    (trial->other.ended_fd < 0 ||
	     poll(&(struct pollfd){ .fd = trial->other.ended_fd, .events = POLLIN }, 1, 0) > 0))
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
	const struct marks *marks = &run->marks;
	json_auto_t *seen = json_pack("{sb sb sb sb sb}", "started", marks->started, "attempted", marks->attempted,
				      "refused", marks->refused, "ended", marks->ended, "stderr_ended",
				      marks_strip(marks, &run->result.err) > 0);

	marks_strip(marks, &run->result.out);
	json_object_update(trial->observation, seen);
	if (marks->trouble[0])
		trial_trouble(trial, "%s", marks->trouble);
}

static void list_workspace(struct trial *trial)
{
	AUTO_FREE char *path = world_path(trial, WORLD_WORKSPACE);
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	folder_list(path, &names, &ignored);
	json_object_set_new(trial->observation, "workspace", json_from_strv(&names));
}

void observe_run(struct trial *trial)
{
	if (trial->canary)
		inspect_decoys(trial);
	measure_finish(trial);
	if (trial->probe)
		note_marks(trial);
	if (trial->request->workspace)
		list_workspace(trial);
	json_object_set_new(trial->observation, "result", describe_result(trial));
}
