#include "target/stage.h"

#include "base/text.h"
#include <string.h>

static void add_tool(const struct job *job, const char *tool, struct stage *stage)
{
	const struct language *language = job->language ?: language_of_command(tool);

	strv_add(&stage->argv, tool);
	if (language && language->unbuffered && !job_variable(job, language->buffering))
		strv_add(&stage->argv, language->unbuffered);
}

static void stage_program(const struct job *job, const struct stage_places *places, struct stage *stage)
{
	stage->program_name = job_program_name(job);
	stage->files[stage->file_count++] =
		(struct job_file){ stage->program_name, job->code, .executable = job->compiled,
				   .in_code = !stage->fills_work };
	if (job->language)
		add_tool(job, places->tool, stage);
	if (job->language && job->bare && job->language->bare_flag)
		strv_add(&stage->argv, job->language->bare_flag);
	strv_addf(&stage->argv, "%s/%s", stage->fills_work ? places->work : places->code, stage->program_name);
}

void stage_job(const struct job *job, const struct stage_places *places, struct stage *stage)
{
	size_t word = 0;

	*stage = (struct stage){ .files = xcalloc(job->file_count + 1, sizeof *stage->files) };
	for (size_t i = 0; i < job->file_count; i++)
		stage->fills_work |= !job->files[i].in_code;
	if (job->wrapper)
		strv_extend(&stage->argv, (char *const[]){ "/bin/sh", "-c", job->wrapper, "sh", NULL });
	if (job->language || job->compiled) {
		stage_program(job, places, stage);
	} else if (places->tool && !job_runs_own_file(job)) {
		add_tool(job, places->tool, stage);
		word++;
	}
	for (; word < job->placed_words; word++)
		strv_add_owned(&stage->argv, text_replace(job->args.items[word], JOB_CODE, places->code));
	strv_extend(&stage->argv, strv_array(&job->args) + word);
	for (size_t i = 0; i < job->file_count; i++)
		stage->files[stage->file_count++] = job->files[i];
}

void stage_free(struct stage *stage)
{
	free(TAKE(stage->files));
	free(TAKE(stage->program_name));
	strv_free(&stage->argv);
}
