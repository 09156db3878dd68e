"""Everyday programs and libraries of Debian, each doing some work under `exec`. ci/programs runs it."""
import pytest

PYTHON = "/usr/bin/python3 -c"
CHURN = "class M { public static void main(String[] a) { byte[][] kept = new byte[30000][]; " \
        "for (int i = 0; i < 600000; i++) kept[i % 30000] = new byte[1000]; System.out.println(42); } }"
PROGRAMS = {
    "java": f"echo '{CHURN}' >M.java; javac M.java; java M",
    "mvn": "mvn -v | grep -q 'Apache Maven' && echo 42",
    "Rscript": "Rscript -e 'pdf(\"a.pdf\"); plot(1:3); x <- dev.off(); cat(6 * 7)'",
    "matplotlib": f"{PYTHON} 'import matplotlib.pyplot as p; p.plot([1]); p.title(\"a\"); p.savefig(\"a.png\"); "
                  "print(42)'",
    "pandas": f"{PYTHON} 'import pandas as p; p.DataFrame([42]).to_excel(\"a.xlsx\"); "
              "print(p.read_excel(\"a.xlsx\")[0][0])'",
    "scipy": f"{PYTHON} 'from scipy import linalg; print(round(linalg.det([[6, 0], [0, 7]])))'",
    "sympy": f"{PYTHON} 'import sympy; print(sympy.sqrt(1764))'",
    "pillow": f"{PYTHON} 'from PIL import Image; Image.new(\"L\", (42, 1)).save(\"a.png\"); "
              "print(Image.open(\"a.png\").width)'",
    "psutil": f"{PYTHON} 'import psutil as p; p.virtual_memory(); p.cpu_percent(); p.Process().create_time(); "
              "print(42)'",
    "multiprocessing": f"{PYTHON} 'import multiprocessing as m; print(sum(m.Pool(2).map(abs, [-40, 2])))'",
    "mimetypes": f"{PYTHON} 'import mimetypes as m; assert m.guess_type(\"a.xlsx\")[0]; print(42)'",
    "zoneinfo": f"{PYTHON} 'import zoneinfo as z; z.ZoneInfo(\"Asia/Tokyo\"); print(42)'",
    "venv": "/usr/bin/python3 -m venv --without-pip v; v/bin/python -c 'print(42)'",
    "pytest": "echo 'def test_a(): pass' >test_a.py; /usr/bin/python3 -m pytest -q >&2; echo 42",
    "perl": "perl -MPOSIX -e 'print floor(42.5)'",
    "ruby": "ruby -rjson -e 'puts JSON.parse(\"[42]\")[0]'",
    "php": "php -r 'echo ctype_digit(\"1\") ? 42 : 0;'",
    "tcl": "echo 'puts [expr 6*7]' | tclsh",
    "awk and bc": "awk 'BEGIN { print \"6*7\" }' | bc",
    "sqlite3": "sqlite3 a.db 'create table t(a); insert into t values (42); select a from t'",
    "jq": "jq -n '6*7'",
    "git": "git init -q; git -c user.name=n -c user.email=n@a.test commit -q --allow-empty -m 42; git log --format=%s",
    "cmake and make": "echo 'int main() { return 42; }' >a.c; printf 'project(a C)\\nadd_executable(a a.c)' "
                      ">CMakeLists.txt; { cmake . && make; } >&2; ./a || echo $?",
    "gfortran": "printf 'print *, 42\\nend' >a.f90; gfortran a.f90; ./a.out",
    "fpc": "echo 'begin writeln(42) end.' >a.pas; fpc a.pas >&2; ./a",
    "cobc": "echo 'PROGRAM-ID. a. PROCEDURE DIVISION. DISPLAY 42.' >a.cob; "
            "cobc -free -x -frelax-syntax-checks a.cob; ./a",
    "openssl": "openssl req -x509 -newkey ed25519 -nodes -keyout k -subj /CN=42 | openssl x509 -noout -subject | "
               "tr -dc 0-9",
    "gpg": "echo 42 | gpg --batch --passphrase a -c | gpg --batch --passphrase a -d",
    "ssh-keygen": "ssh-keygen -qt ed25519 -N '' -C 42 -f k; cut -d' ' -f3 k.pub",
    "archives": "echo 42 >a; zip -q a.zip a; tar cJf a.txz a.zip; zstd -q a.txz; zstd -dc a.txz.zst | tar xJO | funzip",
    "file": "file /bin/sh /usr/bin/file | grep -q ELF && echo 42",
    "curl and wget": "echo 42 >a; /usr/bin/python3 -m http.server -b 127.0.0.1 >&2 & "
                     "curl -s --retry 20 --retry-delay 1 --retry-connrefused localhost:8000/a >b; "
                     "wget -qO- localhost:8000/b",
    "imagemagick": "convert -size 42x20 xc:white -draw 'text 1,9 a' a.png; identify -format %w a.png",
    "graphviz": "echo 'graph { 42 }' | dot -Tsvg | grep -o '>42</text' | tr -dc 0-9",
    "groff": "printf '.TH A 1\\n.SH B\\n42' | groff -man -Tascii | grep -o 42",
    "fontconfig": "fc-match sans | grep -q . && echo 42",
    "xmllint": "echo '<a>42</a>' | xmllint --xpath 'string(/a)' -",
    "vim": "echo 41 >a; vim -es -u NONE -c 's/1/2/' -c wq a; cat a",
    "tmux": "tmux new -d 'echo 42 >a; tmux wait -S done'; until test -s a; do sleep 0.1; done; cat a",
    "script": "TERM=xterm script -qec 'tput clear >/dev/null; echo 42' /dev/null",
    "zsh": "zsh -c 'echo $((6*7))'",
    "top and df": "top -bn1 >&2; df . >&2; pgrep bash >&2; echo 42",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_works(me, name):
    assert me.bash(f"set -e; {PROGRAMS[name]}", "--timeout=110s")["stdout"].strip() == "42"
