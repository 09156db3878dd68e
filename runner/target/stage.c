#include "target/stage.h"

static void stage_program(const struct job *job, const struct stage_places *places, struct stage *stage)
{
	stage->program_name = job_program_name(job);
	stage->files[stage->file_count++] =
		(struct job_file){ stage->program_name, job->code, .executable = job->compiled,
				   .in_code = !stage->fills_work };
	if (job->language)
		strv_add(&stage->argv, places->tool);
	strv_addf(&stage->argv, "%s/%s", stage->fills_work ? places->work : places->code, stage->program_name);
}

void stage_job(const struct job *job, const struct stage_places *places, struct stage *stage)
{
	char *const *args = strv_array(&job->args);

	*stage = (struct stage){ .files = xcalloc(job->file_count + 1, sizeof *stage->files) };
	for (size_t i = 0; i < job->file_count; i++)
		stage->fills_work |= !job->files[i].in_code;
	if (job->language || job->compiled) {
		stage_program(job, places, stage);
	} else if (places->tool) {
		strv_add(&stage->argv, places->tool);
		args++;
	}
	strv_extend(&stage->argv, args);
	for (size_t i = 0; i < job->file_count; i++)
		stage->files[stage->file_count++] = job->files[i];
}

void stage_free(struct stage *stage)
{
	free(TAKE(stage->files));
	free(TAKE(stage->program_name));
	strv_free(&stage->argv);
}
