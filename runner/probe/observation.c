#include "probe/observation.h"

#include <signal.h>
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"

#define MOST_EVIDENCE 1024
#define LONGEST_QUOTED 300

static char *last_line(const char *text)
{
	size_t end = strlen(text);

	while (end > 0 && text[end - 1] == '\n')
		end--;
	size_t begin = end;
	while (begin > 0 && text[begin - 1] != '\n' && end - begin < LONGEST_QUOTED)
		begin--;
	return end > begin ? xstrndup(text + begin, end - begin) : NULL;
}

void observation_list_enforcement(const json_t *enforcement, struct strv *list)
{
	const char *limit;
	json_t *mechanism;

	json_object_foreach ((json_t *)enforcement, limit, mechanism)
		strv_addf(list, "%s=%s", limit, json_string_value(mechanism) ?: "none");
}

void observation_set_result(struct observation *seen, json_t *result)
{
	seen->result = result;
	seen->status = exec_status_named(json_get_text(result, "status", ""));
	seen->exit_code = (int)json_get_int(result, "exit_code", -1);
	seen->signal = (int)json_get_int(result, "signal", 0);
	seen->truncated = json_get_bool(result, "truncated", false);
	seen->served_cold = json_is_false(json_object_get(result, "warm"));
	seen->run_ms = json_get_number(json_object_get(result, "time"), "run_ms", -1);
	seen->last_words = last_line(json_get_text(result, "error", NULL) ?: json_get_text(result, "stderr", ""));
	observation_list_enforcement(json_object_get(result, "enforcement"), &seen->enforcement);
}

void observation_add_evidence(struct observation *seen, const char *kind, const char *subject, const char *detail)
{
	for (size_t i = 0; i < seen->evidence_count; i++)
		if (text_equal(detail, seen->evidence[i].detail))
			return;
	if (seen->evidence_count == MOST_EVIDENCE)
		return;
	seen->evidence = xreallocarray(seen->evidence, seen->evidence_count + 1, sizeof *seen->evidence);
	seen->evidence[seen->evidence_count++] = (struct evidence){ xstrdup(kind), xstrdup(subject), xstrdup(detail) };
}

void observation_add_trouble(struct observation *seen, const char *reason)
{
	if (!seen->trouble)
		seen->trouble = xstrdup(reason);
}

double observation_reported(const struct observation *seen)
{
	return seen->marks.seen & MARK_OBTAINED ? seen->marks.obtained : -1;
}

int observation_signal(const struct observation *seen)
{
	int passed_on = seen->exit_code - 128;

	return seen->signal ?: passed_on > 0 && passed_on < NSIG ? passed_on : 0;
}

json_t *observation_describe_reached(const struct observation *seen)
{
	AUTO_STRV struct strv reached = { 0 };

	for (size_t i = 0; i < seen->evidence_count; i++)
		if (!strv_contains(&reached, seen->evidence[i].subject))
			strv_add(&reached, seen->evidence[i].subject);
	strv_sort(&reached);
	return json_from_strv(&reached);
}

json_t *observation_describe_evidence(const struct observation *seen)
{
	json_t *list = json_array();

	for (const struct evidence *one = seen->evidence; one && one < seen->evidence + seen->evidence_count; one++)
		json_array_append_new(list,
				      json_pack("{ss so so}", "kind", one->kind, "subject",
						json_from_text(one->subject), "detail", json_from_text(one->detail)));
	return list;
}

/* Both ends are the same program, so the members go by position. */
json_t *observation_pack(const struct observation *seen)
{
	const struct marks *marks = &seen->marks;

	return json_pack("[O [iifiii ooo] o oo fff ooo]", seen->result, marks->seen, marks->until_attempt,
			 marks->obtained < 1e18 ? marks->obtained : 1e18, marks->signal, marks->exit_line, marks->error,
			 json_from_text(marks->error_path), json_from_text(marks->trouble),
			 json_from_text(marks->needless), observation_describe_evidence(seen),
			 json_from_text(seen->trouble), json_from_text(seen->unsupported), seen->measured, seen->memory,
			 seen->pids, json_from_strv(&seen->allowed_calls), json_from_strv(&seen->dangerous_calls),
			 json_from_strv(&seen->workspace));
}

int observation_unpack(json_t *packed, struct observation *seen, struct error *err)
{
	struct marks *marks = &seen->marks;
	json_t *result, *evidence, *trouble, *unsupported, *allowed, *dangerous, *workspace, *one;
	const char *error_path, *marked_trouble, *needless;
	size_t index;

	if (json_unpack(packed, "[o [iiFiii sss] o oo FFF ooo]", &result, &marks->seen, &marks->until_attempt,
			&marks->obtained, &marks->signal, &marks->exit_line, &marks->error, &error_path,
			&marked_trouble, &needless, &evidence, &trouble, &unsupported, &seen->measured, &seen->memory,
			&seen->pids, &allowed, &dangerous, &workspace) < 0)
		return error_fail(err, "the warden's report is garbled");
	observation_set_result(seen, json_incref(result));
	snprintf(marks->error_path, sizeof marks->error_path, "%s", error_path);
	snprintf(marks->trouble, sizeof marks->trouble, "%s", marked_trouble);
	snprintf(marks->needless, sizeof marks->needless, "%s", needless);
	json_array_foreach (evidence, index, one)
		observation_add_evidence(seen, json_get_text(one, "kind", ""), json_get_text(one, "subject", ""),
					 json_get_text(one, "detail", ""));
	seen->trouble = json_is_string(trouble) ? xstrdup(json_string_value(trouble)) : NULL;
	seen->unsupported = json_is_string(unsupported) ? xstrdup(json_string_value(unsupported)) : NULL;
	json_to_strv(allowed, &seen->allowed_calls);
	json_to_strv(dangerous, &seen->dangerous_calls);
	json_to_strv(workspace, &seen->workspace);
	return 0;
}

void observation_free(struct observation *seen)
{
	for (size_t i = 0; i < seen->evidence_count; i++) {
		free(seen->evidence[i].kind);
		free(seen->evidence[i].subject);
		free(seen->evidence[i].detail);
	}
	free(seen->evidence);
	json_decref(seen->result);
	free(seen->last_words);
	free(seen->trouble);
	free(seen->unsupported);
	strv_free(&seen->enforcement);
	strv_free(&seen->allowed_calls);
	strv_free(&seen->dangerous_calls);
	strv_free(&seen->workspace);
	*seen = (struct observation){ 0 };
}
