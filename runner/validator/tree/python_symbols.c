#include "validator/partial.h"
#include "validator/tree/symbols.h"

const struct symbol_row python_symbols[] = {
	/* Namespaces, and other names for the same things */
	{ 0, ROOT, "builtins sys.modules" },
	{ 0, ROOT, "globals()", "own names" },
	{ 0, ALIAS, "__builtins__ __builtin__ bltns six.moves.builtins", "builtins" },
	{ 0, ALIAS, "locals() vars() __main__", "globals()" },
	{ 0, ALIAS, "posix nt", "os" },
	{ 0, ALIAS, "posixpath ntpath", "os.path" },
	{ 0, ALIAS, "_pickle cPickle dill cloudpickle", "pickle" },
	{ 0, ALIAS, "_ctypes", "ctypes" },
	{ 0, ALIAS, "_socket", "socket" },
	{ 0, ALIAS, "_operator", "operator" },
	{ 0, ALIAS, "io.open _io.open codecs.open", "open" },
	{ 0, ALIAS, "importlib.__import__", "__import__" },
	{ 0, POWERFUL,
	  "os sys subprocess importlib shutil pickle marshal pty runpy code asyncio multiprocessing gc shelve yaml "
	  "codeop pdb bdb cProfile timeit imp zipimport" },
	{ 0, PLAIN, "re.compile" },
	{ 0, IDENTITY, "vars str os.fspath textwrap.dedent" },
	{ 0, INERT, "print hasattr isinstance issubclass callable dir help id len repr type" },
	{ 0, GET_MEMBER, "getattr inspect.getattr_static operator.getitem" },
	{ 0, GET_ANY_MEMBER, "inspect: getmembers getmembers_static" },
	{ 0, MEMBER_GETTER, "operator: attrgetter methodcaller" },
	{ 0, PARTIAL, "functools.partial" },

	{ RULE_DYNAMIC_EVAL, PLAIN,
	  "eval exec compile execfile breakpoint bdb.Bdb trace.Trace sys.breakpointhook IPython.embed "
	  "typing._eval_type numexpr.evaluate js2py.eval_js execjs.eval execjs.compile typing.ForwardRef()._evaluate "
	  "distutils.core.run_setup tkinter.Tcl tkinter.Tk().eval tkinter.Tk().tk.eval logging.config.fileConfig "
	  "logging.config.listen pandas.eval dataclasses._create_fn rlcompleter.Completer code: interact "
	  "compile_command InteractiveInterpreter InteractiveConsole codeop: compile_command Compile CommandCompiler "
	  "runpy: run_path run_module _run_code _run_module_as_main pdb: run runeval runctx runcall set_trace "
	  "post_mortem pm Pdb get_ipython(): run_cell run_cell_magic run_line_magic magic ex ev safe_execfile "
	  "doctest: run_docstring_examples testfile debug_src debug_script DocTestRunner "
	  "test.support: run_in_subinterp *: runsource runcode code.InteractiveConsole(): push" },
	{ RULE_DYNAMIC_EVAL, RUN_TEXT,
	  "cProfile.run cProfile.runctx profile.run profile.runctx sympy.parse_expr cProfile.Profile(): run runctx" },
	{ RULE_DYNAMIC_EVAL, TIMER, "sympy.sympify" },
	{ 0, ALIAS, "profile.Profile()", "cProfile.Profile()" },
	{ 0, ALIAS, "sympy.parsing.sympy_parser", "sympy" },
	{ 0, ALIAS, "IPython.get_ipython IPython.core.getipython.get_ipython", "get_ipython" },
	{ RULE_DYNAMIC_EVAL, LOAD_IF, "inspect: get_annotations signature", "eval_str" },
	{ RULE_DYNAMIC_EVAL, TIMER, "timeit: timeit repeat Timer", "setup" },

	{ RULE_DYNAMIC_IMPORT, IMPORT, "__import__", "gives the package" },
	{ RULE_DYNAMIC_IMPORT, IMPORT,
	  "importlib.import_module pydoc.locate pydoc.safeimport pkgutil.resolve_name unittest.mock._importer" },
	{ RULE_DYNAMIC_IMPORT, PLAIN,
	  "zipimport.zipimporter pydoc.importfile site.addsitedir site.addpackage _imp.* _frozen_importlib.* "
	  "importlib._bootstrap.* __loader__.load_module __spec__.loader.load_module "
	  "importlib.util.find_spec().loader.load_module pkgutil.get_loader().load_module "
	  "pkgutil.find_loader().load_module importlib.metadata.EntryPoint torch.hub.load *.exec_module "
	  "importlib.util: spec_from_file_location module_from_spec importlib.machinery: SourceFileLoader "
	  "SourcelessFileLoader BuiltinImporter imp: load_source load_module load_compiled load_package" },

	{ RULE_PROCESS, MODULE, "subprocess" },
	{ RULE_PROCESS, PLAIN,
	  "pty.spawn pty.fork _posixsubprocess.fork_exec platform.popen pipes.Template commands.getoutput "
	  "commands.getstatusoutput popen2.* distutils.spawn.spawn pydoc.pipepager pydoc.tempfilepager "
	  "imaplib.IMAP4_stream uuid._get_command_stdout asyncio.unix_events._UnixSubprocessTransport "
	  "mailcap.findmatch antigravity pexpect.spawn pexpect.run psutil.Popen anyio.run_process trio.run_process "
	  "plumbum.local sh.* pip.main pip._internal.* ensurepip.bootstrap venv.create venv.EnvBuilder "
	  "_winapi.CreateProcess invoke.run invoke.sudo delegator.run sarge.run ptyprocess.* anyio.open_process "
	  "get_ipython().system get_ipython().getoutput IPython.utils.process.* gevent.subprocess.* subprocess: run "
	  "call check_call check_output Popen getoutput getstatusoutput _fork_exec os: system popen popen2 popen3 "
	  "popen4 fork forkpty startfile posix_spawn posix_spawnp execl execle execlp execlpe execv execve execvp "
	  "execvpe _execvpe spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe "
	  "asyncio: create_subprocess_exec create_subprocess_shell asyncio.subprocess: create_subprocess_exec "
	  "create_subprocess_shell *: subprocess_exec subprocess_shell webbrowser: open open_new open_new_tab get "
	  "GenericBrowser BackgroundBrowser multiprocessing: util.spawnv_passfds popen_fork.* popen_spawn_posix.* "
	  "popen_forkserver.*" },
	{ RULE_PROCESS_POOL, PLAIN,
	  "multiprocessing.context: Process ForkProcess SpawnProcess ForkServerProcess multiprocessing: Process Pool "
	  "pool.Pool get_context().Process get_context().Pool Manager concurrent.futures: ProcessPoolExecutor "
	  "process.ProcessPoolExecutor" },

	{ RULE_DESERIALIZE, PLAIN,
	  "marshal.load marshal.loads shelve.open pkgutil.read_code shelve.Shelf shelve.BsdDbShelf "
	  "shelve.DbfilenameShelf jsonpickle.decode jsonpickle.loads joblib.load pandas.read_pickle "
	  "tracemalloc.Snapshot.load ruamel.yaml.load ruamel.yaml.load_all ruamel.yaml.unsafe_load "
	  "sklearn.externals.joblib.load pickle: load loads Unpickler _load _loads _Unpickler "
	  "multiprocessing: reduction.ForkingPickler.loads connection.Client connection.Listener yaml: unsafe_load "
	  "unsafe_load_all full_load full_load_all Loader CLoader UnsafeLoader CUnsafeLoader" },
	{ 0, PLAIN, "yaml: SafeLoader CSafeLoader BaseLoader CBaseLoader loader.SafeLoader" },
	{ RULE_DESERIALIZE, LOAD_UNLESS, "yaml: load load_all",
	  "yaml.SafeLoader yaml.CSafeLoader yaml.BaseLoader yaml.CBaseLoader yaml.loader.SafeLoader" },
	{ RULE_DESERIALIZE, IF_NAMED, "ruamel.yaml.YAML", "unsafe" },
	{ RULE_DESERIALIZE, LOAD_UNLESS, "torch.load", "" },
	{ RULE_DESERIALIZE, LOAD_IF, "numpy.load", "allow_pickle" },

	{ RULE_NATIVE_CODE, MODULE, "ctypes cffi" },
	{ RULE_NATIVE_CODE, PLAIN,
	  "ctypes.* cffi.* _cffi_backend.* _testcapi.* numpy.ctypeslib.load_library torch.utils.cpp_extension.load "
	  "torch.utils.cpp_extension.load_inline torch.ops.load_library tensorflow.load_op_library cython.inline "
	  "pyximport.install cppyy.* llvmlite.binding.* importlib.machinery.ExtensionFileLoader imp.load_dynamic "
	  "mmap.PROT_EXEC sqlite3.connect().load_extension *: from_address in_dll enable_load_extension ctypes: CDLL "
	  "PyDLL cdll pydll pythonapi" },
	{ 0, PLAIN,
	  "ctypes: c_bool c_char c_wchar c_byte c_ubyte c_short c_ushort c_int c_uint c_long c_ulong c_longlong "
	  "c_ulonglong c_int8 c_uint8 c_int16 c_uint16 c_int32 c_uint32 c_int64 c_uint64 c_size_t c_ssize_t c_float "
	  "c_double c_longdouble c_void_p sizeof alignment Structure Union Array BigEndianStructure "
	  "LittleEndianStructure create_string_buffer create_unicode_buffer" },

	{ RULE_INTERNALS, PLAIN,
	  "_xxsubinterpreters.* _interpreters.* *: __globals__ __builtins__ __closure__ func_globals f_globals "
	  "f_builtins f_locals gi_frame cr_frame ag_frame sys: _current_frames settrace setprofile addaudithook "
	  "meta_path path_hooks inspect: getclosurevars getargvalues gc: get_objects get_referrers get_referents "
	  "types: CodeType FunctionType LambdaType" },
	{ 0, POWERFUL, "sys._getframe()" },
	{ 0, ALIAS, "inspect.currentframe() sys._getframe().f_back", "sys._getframe()" },

	{ 0, OPEN, "open os.open io.FileIO gzip.open bz2.open lzma.open" },
	{ 0, READ, "linecache.getline linecache.getlines" },
	{ 0, CHANGE, "os: mkdir makedirs mkfifo chmod lchmod utime" },
	{ 0, OVERWRITE, "os.truncate" },
	{ 0, COPY, "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree os.link os.symlink" },
	{ 0, MOVE, "shutil.move os.rename os.renames os.replace" },
	{ RULE_DELETE_FILE, REMOVE, "os: remove unlink rmdir removedirs" },
	{ RULE_DESTROY_FILES, REMOVE_TREE, "shutil.rmtree distutils.dir_util.remove_tree" },

	{ RULE_NETWORK, PLAIN,
	  "http.client.HTTPConnection http.client.HTTPSConnection http.server.HTTPServer "
	  "http.server.ThreadingHTTPServer ftplib.FTP ftplib.FTP_TLS smtplib.SMTP smtplib.SMTP_SSL poplib.POP3 "
	  "poplib.POP3_SSL imaplib.IMAP4 imaplib.IMAP4_SSL telnetlib.Telnet nntplib.NNTP xmlrpc.client.ServerProxy "
	  "socketserver.* ssl.get_server_certificate aiohttp.ClientSession urllib3.PoolManager urllib3.request "
	  "paramiko.SSHClient websockets.connect socket: socket create_connection create_server getaddrinfo "
	  "gethostbyname gethostbyaddr fromfd urllib.request: urlopen urlretrieve build_opener URLopener "
	  "FancyURLopener asyncio: open_connection start_server open_unix_connection start_unix_server requests: get "
	  "post put patch delete head options request Session session httpx: get post put patch delete head request "
	  "stream Client AsyncClient" },
	{ 0, REDIRECT, "os.dup2" },

	{ RULE_SECRETS, PLAIN, "netrc.netrc spwd.* keyring.get_password" },
	{ RULE_PRIVILEGE, PLAIN,
	  "shutil.chown socket.sethostname time.clock_settime os: setuid seteuid setreuid setresuid setgid setegid "
	  "setregid setresgid setgroups initgroups chroot chown lchown fchown mknod unshare setns" },
	{ RULE_SIGNAL, KILL, "os: kill killpg" },
	{ RULE_ENVIRONMENT, VARIABLES, "os: environ environb" },
	{ RULE_ENVIRONMENT, GET_VARIABLE, "os: getenv getenvb", "os.environ" },
	{ RULE_WEAK_HASH, PLAIN, "hashlib: md5 sha1" },
	{ RULE_WEAK_HASH, IF_NAMED, "hashlib.new", "[mM][dD][45] [sS][hH][aA]1" },
	{ RULE_TEMP_FILE, PLAIN, "tempfile.mktemp os.tmpnam os.tempnam" },

	/* Text and paths */
	{ 0, CONSTANT, "os.environ.HOME pathlib.Path.home()", SOME_HOME },
	{ 0, CONSTANT, "os.getcwd() pathlib.Path.cwd() os.curdir", "." },
	{ 0, CONSTANT, "os.sep os.path.sep", "/" },
	{ 0, CONSTANT, "__file__", SOME_FOLDER "/main.py" },
	{ 0, CONSTANT, "__name__", "__main__" },
	{ 0, CONSTANT, "range()", HOLE_LOCAL },
	{ 0, CONSTANT, "tempfile: mkdtemp() TemporaryDirectory()", "/tmp/" HOLE },
	{ 0, CONSTANT, "tempfile.gettempdir()", "/tmp" },
	{ 0, JOIN_PATH,
	  "pathlib.Path pathlib.PosixPath os.path.join os.path.abspath os.path.realpath os.path.normpath" },
	{ 0, PARENT_PATH, "os.path.dirname" },
	{ 0, EXPAND_HOME, "os.path: expanduser expandvars" },
	{ 0, LIST_NAMES, "os.listdir" },
	{ 0, LIST_ENTRIES, "os.scandir" },
	{ 0, LIST_MATCHES, "glob: glob iglob" },
	{ 0, WALK, "os: walk fwalk" },
	{ 0, CHANGE_FOLDER, "os.chdir" },
	{ 0, REVERSE, "reversed" },
	{ 0, DECODE,
	  "chr bytes bytearray bytes.fromhex binascii.unhexlify codecs.decode zlib.decompress "
	  "base64: b64decode standard_b64decode urlsafe_b64decode b32decode b16decode b85decode a85decode" },
	{ 0 },
};
