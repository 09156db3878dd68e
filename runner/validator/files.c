#include "validator/files.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "config/ignore.h"
#include "validator/partial.h"
#include "validator/source.h"

struct file_run {
	struct code_files *files;
	void (*deliver)(const struct code_file *file, void *context);
	void *context;
	pthread_mutex_t lock;
	size_t taken, delivered;
};

struct code_file *code_files_add(struct code_files *files, const char *path, const struct language *language)
{
	if ((files->count & (files->count - 1)) == 0)
		files->items = xreallocarray(files->items, files->count * 2, sizeof *files->items);
	files->items[files->count] = (struct code_file){ .path = xstrdup(path), .language = language };
	return &files->items[files->count++];
}

static const struct language *language_of_file(const char *path)
{
	char start[256];

	return language_if_validated(language_of_path(path))
		       ?: file_peek(AT_FDCWD, path, start, sizeof start) > 0 ? language_of_shebang(start)
									     : NULL;
}

/* The file's real path, from the working directory if it is beneath that. Patterns are matched against this. */
static char *plain_path(const char *path)
{
	AUTO_FREE char *here = getcwd(NULL, 0), *real = realpath(path, NULL);

	if (!real || !here || !path_within(real, here))
		return xstrdup(real ?: "");
	return xstrdup(real + strlen(here) + (real[strlen(here)] == '/'));
}

static bool is_excluded(const struct code_files *files, const char *path)
{
	AUTO_FREE char *plain = files->excluded.count ? plain_path(path) : NULL;

	for (size_t i = 0; i < files->excluded.count; i++)
		if (ignore_covers(files->excluded.items[i], plain))
			return true;
	return false;
}

/* A folder that is ignored is searched all the same, to count what is passed over. */
static void find_beneath(struct code_files *files, const char *folder, const struct language *wanted,
			 struct ignores *ignores, bool ignored)
{
	AUTO_FREE char *real = realpath(folder, NULL);
	AUTO_STRV struct strv names = { 0 };
	size_t inherited = ignores->patterns.count;
	struct error err;

	if (folder_list(folder, &names, &err) < 0 && !ignored && !is_excluded(files, folder)) {
		struct code_file *file = code_files_add(files, folder, NULL);

		file->refused = true;
		buf_puts(&file->bytes, err.message); /* until it has a result */
	}
	if (real && files->obey_gitignore && !ignored)
		ignores_add(ignores, real);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *path =
			xasprintf("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", names.items[i]);
		AUTO_FREE char *whole = xasprintf("%s/%s", real ?: "", names.items[i]);
		struct stat status;
		bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
		const struct language *language = stat(path, &status) < 0   ? language_of_path(path)
						  : S_ISREG(status.st_mode) ? language_of_file(path)
									    : NULL;

		if (is_folder && !word_listed(names.items[i], ".git .hg .svn"))
			find_beneath(files, path, wanted, ignores,
				     ignored || (real && ignores_match(ignores, whole, true)));
		if (!language_if_validated(language) || (wanted && language != wanted))
			continue;
		if (ignored || (real && ignores_match(ignores, whole, false)) || is_excluded(files, path))
			files->passed_over++;
		else
			code_files_add(files, path, language);
	}
	ignores_truncate(ignores, inherited);
}

void code_files_find(struct code_files *files, const char *path, const struct language *language)
{
	__attribute__((cleanup(ignores_free))) struct ignores ignores = { 0 };
	AUTO_FREE char *real = realpath(path, NULL);
	struct stat status;

	if (real && stat(real, &status) == 0 && S_ISDIR(status.st_mode)) {
		if (files->obey_gitignore)
			ignores_add_above(&ignores, real);
		find_beneath(files, path, language, &ignores, false);
	} else if (is_excluded(files, path)) {
		files->passed_over++;
	} else {
		code_files_add(files, path, language);
	}
}

static int load(struct code_file *file, struct error *err)
{
	file->language = file->language ?: language_if_validated(language_of_path(file->path));
	if (!file->in_memory && file_read(file->path, VALIDATOR_LARGEST_CODE, &file->bytes, err) < 0)
		return err->code == EFBIG ? error_fail(err, "it is too large: the limit is %s",
						       units_size(VALIDATOR_LARGEST_CODE).text)
					  : error_result(err);
	file->language = file->language ?: language_of_source(file->path, buf_text(&file->bytes));
	if (!file->language && strlen(buf_text(&file->bytes)) < file->bytes.length)
		return error_fail(err, "it is a binary file, not source code");
	if (!file->language)
		return error_fail(
			err, "neither its name nor its first line says what language it is in; name that with --lang");
	return source_check(file->language, buf_text(&file->bytes), file->bytes.length, err);
}

static json_t *judge(struct validator *validator, struct code_file *file)
{
	struct error err;

	if (file->refused)
		return validator_unread(NULL, file->path, buf_text(&file->bytes));
	file->refused = load(file, &err) < 0;
	if (file->refused)
		return validator_unread(file->language, file->path, err.message);

	AUTO_FREE char *plain = file->in_memory ? NULL : plain_path(file->path);
	return validator_check_in(validator, (struct code_context){ .path = plain }, file->language, file->path,
				  file->bytes.data, file->bytes.length);
}

struct worker {
	struct file_run *run;
	struct validator *validator;
	pthread_t thread;
};

/* Whoever finishes the file that is due delivers it, and those after it that are ready. */
static void *work(void *argument)
{
	struct worker *worker = argument;
	struct file_run *run = worker->run;

	pthread_mutex_lock(&run->lock);
	while (run->taken < run->files->count) {
		struct code_file *file = &run->files->items[run->taken++];

		pthread_mutex_unlock(&run->lock);
		json_t *result = judge(worker->validator, file);
		pthread_mutex_lock(&run->lock);
		file->result = result;
		for (; run->delivered < run->taken && (file = &run->files->items[run->delivered])->result;
		     run->delivered++) {
			run->deliver(file, run->context);
			buf_free(&file->bytes);
			json_decref(TAKE(file->result));
		}
	}
	pthread_mutex_unlock(&run->lock);
	/* An interpreter's sandbox dies with the thread that started it, so that thread closes it. */
	validator_close(&worker->validator);
	return NULL;
}

int code_files_validate(struct code_files *files, const struct validator_options *options, size_t threads,
			void (*deliver)(const struct code_file *file, void *context), void *context, struct error *err)
{
	struct file_run run = { files, deliver, context, PTHREAD_MUTEX_INITIALIZER };
	AUTO_FREE struct worker *workers = xcalloc(threads, sizeof *workers);
	size_t ready = 1, started = 1;
	struct error unused;

	if (validator_open(options, &workers[0].validator, err) < 0)
		return error_result(err);
	/* With fewer workers than were asked for, the work is only slower. */
	while (ready < threads && ready < files->count &&
	       validator_open(options, &workers[ready].validator, &unused) == 0)
		ready++;
	for (size_t i = 0; i < ready; i++) {
		workers[i].run = &run;
		if (ready > 1)
			validator_prepare_for_threads(workers[i].validator, &unused);
	}
	while (started < ready && pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
		started++;
	work(&workers[0]);
	for (size_t i = 1; i < ready; i++) {
		if (i < started)
			pthread_join(workers[i].thread, NULL);
		validator_close(&workers[i].validator);
	}
	return 0;
}

void code_files_free(struct code_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->items[i].path);
		buf_free(&files->items[i].bytes);
		json_decref(files->items[i].result);
	}
	free(files->items);
	strv_free(&files->excluded);
	*files = (struct code_files){ 0 };
}
