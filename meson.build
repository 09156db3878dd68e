project('sandproof', 'c', version: '0.1.0', meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'werror=true', 'optimization=2', 'debug=true', 'b_pie=true'])

cc = meson.get_compiler('c')
fs = import('fs')
python = find_program('/usr/bin/python3', 'python3')

add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(cc.get_supported_arguments(
  '-Wshadow', '-Wvla', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wundef', '-Wpointer-arith',
  '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wno-format-truncation',
  '-fstack-protector-strong', '-fstack-clash-protection', '-fcf-protection=full', '-ftrivial-auto-var-init=zero',
), language: 'c')
if get_option('optimization') != '0' and get_option('b_sanitize') == 'none'
  add_project_arguments('-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=3', language: 'c')
elif get_option('b_sanitize') != 'none'
  # UBSan's own checks for NULL make paths on which GCC then warns of it.
  add_project_arguments(cc.get_supported_arguments('-Wno-format-overflow'), language: 'c')
endif
add_project_link_arguments('-Wl,-z,relro,-z,now,-z,noexecstack', language: 'c')
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'), language: 'c')

data_dir = get_option('datadir') / 'sandproof'
programs_dir = get_option('libexecdir') / 'sandproof'

# The small libraries are linked in, since loading each would add to every `exec`. Not every system ships them that way.
core_deps = []
only_shared = []
foreach name, package : {
  'jansson': 'jansson', 'yaml': 'yaml-0.1', 'seccomp': 'libseccomp', 'cap': 'libcap', 'nettle': 'nettle',
  'pcre2-8': 'libpcre2-8', 'utf8proc': '', 'unistring': '', 'http_parser': '',
}
  static = cc.links('int main(void) { return 0; }', args: '-l:lib@0@.a'.format(name), name: 'static lib' + name)
  core_deps += package == '' ? cc.find_library(name, static: static) : dependency(package, static: static)
  only_shared += static ? [] : 'lib' + name
endforeach

# runner/cli/front.c says why there are two executables. Instrumented code cannot be linked statically, and the
# standalone build already is.
has_front = get_option('b_sanitize') == 'none' and not get_option('b_coverage') and not get_option('standalone')
if has_front and only_shared.length() > 0
  has_front = false
  warning('There is no static @0@, so only the dynamic program is built. It does everything, but `exec` starts slower.'
    .format(' or '.join(only_shared)))
endif

config = configuration_data()
config.set_quoted('SANDPROOF_VERSION', meson.project_version())
prefix = get_option('prefix')
bin_dir = prefix / get_option('bindir')
whole_built = has_front ? meson.project_build_root() / 'runner' : meson.project_build_root()
whole_installed = has_front ? prefix / programs_dir : bin_dir
foreach name, ends : {
  'WHOLE_TO_SOURCE': [meson.project_source_root(), whole_built],
  'WHOLE_TO_BUILD': [meson.project_build_root(), whole_built],
  'WHOLE_TO_DATA': [prefix / data_dir, whole_installed],
  'WHOLE_TO_PROGRAMS': [prefix / programs_dir, whole_installed],
  'BIN_TO_PROGRAMS': [prefix / programs_dir, bin_dir],
}
  config.set_quoted(name, run_command('realpath', '-m', '--relative-to', ends[1], ends[0], check: true).stdout().strip())
endforeach
configure_file(output: 'config.h', configuration: config)

includes = include_directories('.', 'runner')
core_sources = []
if get_option('standalone')
  subdir('runner/standalone')
endif
subdir('runner')

if has_front
  front_link_args = ['-static-pie', '-Wl,--gc-sections']
  # The front never reaches these, and the C library's own would load libraries.
  foreach function : ['dlopen', 'getpwuid', 'iconv_open']
    front_link_args += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=abort'.format(function)
  endforeach
  executable('sandproof', 'runner/cli/front.c', link_with: [cli, core], link_args: front_link_args, kwargs: program)
else
  sandproof = executable('sandproof', 'runner/cli/main.c', link_whole: [cli, core], kwargs: program)
endif

subdir('payloads')
subdir('runner/tests')
subdir('docs')
