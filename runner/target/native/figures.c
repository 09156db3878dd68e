#include "target/native/figures.h"

#include <fcntl.h>
#include <string.h>

#include "base/image.h"
#include "base/units.h"
#include "target/collect.h"

static const struct collect_caps caps = { .files = 20, .bytes = 16 * MIB };

static bool mentions(const struct buf *text, const char *const *words)
{
	for (; *words; words++)
		if (memmem(buf_text(text), text->length, *words, strlen(*words)))
			return true;
	return false;
}

bool figures_expected(const struct job *job)
{
	const struct figure_hook *hook = job->language ? job->language->figures : NULL;

	for (const struct job_file *file = job->files; hook && file < job->files + job->file_count; file++)
		if (!file->in_code && language_of_path(file->name) == job->language &&
		    mentions(&file->bytes, hook->signs))
			return true;
	return hook && mentions(&job->code, hook->signs);
}

void figures_take(int work_fd, struct exec_result *result)
{
	AUTO_CLOSE int fd = openat(work_fd, COLLECT_FIGURES, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	AUTO_COLLECTION struct collection found = { 0 };

	if (fd < 0)
		return;
	collect_files(fd, &(struct strv){ (char *[]){ "*", NULL }, 1 }, &caps, &found);
	result->images = xcalloc(found.file_count + 1, sizeof *result->images);
	result->images_truncated = found.truncated;
	for (struct job_file *file = found.files; file < found.files + found.file_count; file++)
		if (image_type(file->bytes.data, file->bytes.length))
			result->images[result->image_count++] = TAKE_VALUE(file->bytes, (struct buf){ 0 });
}
