# The workloads of `sandproof bench`. Those of one name do the same work in each language.
version: 1
workloads:
  - {name: hello, language: python, code: 'print("Hello, world!")', expect: &hello {stdout: "Hello, world!\n"}}
  - {name: hello, language: javascript, code: 'console.log("Hello, world!")', expect: *hello}
  - {name: hello, language: bash, code: 'echo "Hello, world!"', expect: *hello}

  - name: maths
    language: python
    code: print(sum(n * n % 7 for n in range(10000)))
    expect: &maths {stdout: "19999\n"}
  - name: maths
    language: javascript
    code: |
      let sum = 0;
      for (let n = 0; n < 10000; n++) sum += (n * n) % 7;
      console.log(sum);
    expect: *maths
  - name: maths
    language: bash
    code: |
      for ((n = 0, sum = 0; n < 10000; n++)); do ((sum += n * n % 7)); done
      echo "$sum"
    expect: *maths

  - name: strings
    language: python
    code: |
      text = ("green means proven " * 500).upper().replace("MEANS", "IS")
      print(len(text), len(text.split()), text[:15])
    expect: &strings {stdout: "8000 1500 GREEN IS PROVEN\n"}
  - name: strings
    language: javascript
    code: |
      const text = "green means proven ".repeat(500).toUpperCase().replace(/MEANS/g, "IS");
      console.log(`${text.length} ${text.trim().split(" ").length} ${text.slice(0, 15)}`);
    expect: *strings
  - name: strings
    language: bash
    code: |
      for ((n = 0; n < 500; n++)); do text+="green means proven "; done
      text=${text^^}
      text=${text//MEANS/IS}
      set -- $text
      echo "${#text} $# ${text:0:15}"
    expect: *strings

  - name: primes
    language: python
    code: |
      primes, n = [], 2
      while len(primes) < 100:
          if all(n % p for p in primes):
              primes.append(n)
          n += 1
      print(primes[-1], sum(primes))
    expect: &primes {stdout: "541 24133\n"}
  - name: primes
    language: javascript
    code: |
      const primes = [];
      for (let n = 2; primes.length < 100; n++) if (primes.every((p) => n % p)) primes.push(n);
      console.log(`${primes[99]} ${primes.reduce((a, b) => a + b)}`);
    expect: *primes
  - name: primes
    language: bash
    code: |
      primes=()
      for ((n = 2, sum = 0; ${#primes[@]} < 100; n++)); do
        for p in "${primes[@]}"; do ((n % p)) || continue 2; done
        primes+=("$n")
        ((sum += n))
      done
      echo "${primes[99]} $sum"
    expect: *primes

  - name: factorial
    language: python
    code: |
      def factorial(n):
          return n * factorial(n - 1) if n else 1
      print(factorial(20))
    expect: &factorial {stdout: "2432902008176640000\n"}
  - name: factorial
    language: javascript
    code: |
      const factorial = (n) => (n ? n * factorial(n - 1n) : 1n);
      console.log(String(factorial(20n)));
    expect: *factorial
  - name: factorial
    language: bash
    code: |
      for ((n = 1, product = 1; n <= 20; n++)); do ((product *= n)); done
      echo "$product"
    expect: *factorial

  # 7919 is prime, so these are the numbers below 1000, shuffled.
  - name: sort
    language: python
    code: |
      numbers = sorted(n * 7919 % 1000 for n in range(1000))
      print(numbers[0], numbers[500], numbers[999])
    expect: &sort {stdout: "0 500 999\n"}
  - name: sort
    language: javascript
    code: |
      const numbers = Array.from({ length: 1000 }, (_, n) => (n * 7919) % 1000).sort((a, b) => a - b);
      console.log(`${numbers[0]} ${numbers[500]} ${numbers[999]}`);
    expect: *sort
  - name: sort
    language: bash
    code: |
      numbers=($(for ((n = 0; n < 1000; n++)); do echo $((n * 7919 % 1000)); done | sort -n))
      echo "${numbers[0]} ${numbers[500]} ${numbers[999]}"
    expect: *sort

  - name: file-io
    language: python
    code: |
      import os, tempfile
      total = 0
      with tempfile.TemporaryDirectory() as folder:
          for n in range(100):
              with open(os.path.join(folder, str(n)), "w") as file:
                  file.write(" " * 10000)
          for name in os.listdir(folder):
              with open(os.path.join(folder, name)) as file:
                  total += len(file.read())
      print(total)
    expect: &file-io {stdout: "1000000\n"}
  - name: file-io
    language: javascript
    code: |
      const fs = require("fs");
      const folder = fs.mkdtempSync(require("os").tmpdir() + "/bench-");
      for (let n = 0; n < 100; n++) fs.writeFileSync(`${folder}/${n}`, " ".repeat(10000));
      const sizes = fs.readdirSync(folder).map((name) => fs.readFileSync(`${folder}/${name}`).length);
      console.log(sizes.reduce((a, b) => a + b));
      fs.rmSync(folder, { recursive: true });
    expect: *file-io
  - name: file-io
    language: bash
    code: |
      folder=$(mktemp -d) || exit
      for ((n = 0; n < 100; n++)); do printf '%10000s' '' >"$folder/$n"; done
      cat "$folder"/* | wc -c
      rm -r "$folder"
    expect: *file-io

  - name: imports
    language: python
    code: |
      import argparse, collections, csv, datetime, decimal, hashlib, json, logging, random, re
      print(json.dumps(hashlib.sha256(b"abc").hexdigest()[:8]))
    expect: &imports {stdout: "\"ba7816bf\"\n"}
  - name: imports
    language: javascript
    code: |
      for (const name of ["assert", "child_process", "http", "readline", "stream", "zlib"]) require(name);
      console.log(JSON.stringify(require("crypto").createHash("sha256").update("abc").digest("hex").slice(0, 8)));
    expect: *imports
