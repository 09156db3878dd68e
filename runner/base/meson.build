core_deps += dependency('libpcre2-8', static: true)
