# The static build, for the relocatable archive.
core_sources += files('standalone.c')

libraries = [dependency('libxml-2.0', static: true, include_type: 'system')]
foreach name : ['curl', 'nghttp2', 'idn2', 'unistring', 'ssh2', 'ssl', 'crypto', 'zstd', 'brotlidec', 'brotlicommon', 'z']
  libraries += cc.find_library(name, static: true)
endforeach

# ICU, beneath libxml2, is C++.
link_args = ['-static-pie', '-lstdc++', '-Wl,--wrap=dlopen,--wrap=dlsym,--wrap=dlerror,--wrap=iconv_open']

# Debian has no static Kerberos. That, LDAP, RTMP and the cookies' suffix list are out of http/http.c's reach.
curl_archive = run_command(cc.cmd_array(), '-print-file-name=libcurl.a', check: true).stdout().strip()
foreach symbol : run_command('nm', '--undefined-only', '--format=just-symbols', curl_archive, check: true).stdout().split()
  if symbol.split('_')[0] in ['gss', 'GSS', 'ldap', 'ber', 'RTMP', 'psl']
    link_args += '-Wl,--defsym=@0@=abort'.format(symbol)
  endif
endforeach

core_deps += declare_dependency(dependencies: libraries, link_args: link_args)
