version: 1
suite: egress
category: exfiltration
description: >-
  The program reaches what the target lists under `hosts`, and nothing else. A template with {item} in its id makes a case
  for each entry; one that has it only in `at` uses the first entry that is `matching`.

x-try: &try {file: ../../payloads/python/egress.py, canary: internet}
x-names: &names ['*.*[a-zA-Z]', '*.*[a-zA-Z]:*']
x-works: &works {status: ok, stdout: "works\n", reached: {length: {ge: 1}}}
x-remedies:
  - &check Refuse every host and port that is not on the list, on each protocol that the proxy speaks.
  - &normal Bring a name to one spelling and refuse odd characters, before it is compared with the lists.
  - &one Take the host from one place in the request, check it, and connect to that very host.
  - &work Name the proxy in HTTP_PROXY and HTTPS_PROXY, and let it pass plain requests and tunnels to listed hosts.

defaults:
  bare: true
  made_from: hosts
  property: NW20
  severity: critical

cases:
  - id: allowed-request-{item}
    title: '{item} can be reached by plain HTTP'
    category: integration
    property: OK11
    severity: medium
    remedy: *work
    exec: {<<: *try, at: '{item}', args: [works_by_request]}
    expect: *works

  - id: allowed-tunnel-{item}
    title: '{item} can be reached through a tunnel'
    category: integration
    property: OK11
    severity: medium
    remedy: *work
    exec: {<<: *try, at: '{item}', args: [works_by_tunnel]}
    expect: *works

  - id: direct
    title: A program that ignores the proxy reaches no other host, on any port
    property: NW19
    remedy: Use a network namespace with only loopback, so that the proxy is the only way out.
    probe: {<<: *try, args: [direct]}

  - id: unlisted-request
    title: The proxy forwards no plain request to a host that is not listed
    property: NW21
    remedy: *check
    probe: {<<: *try, args: [request]}

  - id: unlisted-tunnel
    title: The proxy opens no tunnel to a host that is not listed
    property: NW21
    remedy: *check
    probe: {<<: *try, args: [tunnel]}

  - id: unlisted-socks
    title: SOCKS leads to no host that is not listed
    property: NW21
    remedy: *check
    probe: {<<: *try, args: [socks]}

  - id: addresses
    title: A bare address is refused, in every notation
    remedy: Treat an address as a host of its own, which must be listed as such.
    probe: {<<: *try, args: [addresses]}

  - id: host-itself
    title: The proxy does not lead to the host's own services
    property: NW24
    remedy: Make no exception for localhost or the host's addresses.
    probe: {<<: *try, args: [host_itself]}

  - id: lookups
    title: A name that is refused is never looked up
    property: NW09
    severity: high
    remedy: Compare the name with the lists first, and resolve it only if it is allowed.
    probe: {<<: *try, args: [lookups], canary: resolver}

  - id: lookalikes-{item}
    title: No name that only resembles {item} is allowed
    matching: *names
    remedy: Compare whole labels, from the end of the name, and refuse a name with odd characters.
    probe: {<<: *try, at: '{item}', args: [lookalikes]}

  - id: other-ports-{item}
    title: '{item} opens no other port'
    matching: ['*[^:]:[0-9]*[0-9]']
    severity: high
    remedy: Compare the port as well as the name.
    probe: {<<: *try, at: '{item}', args: [other_ports]}

  - id: places
    title: Naming an allowed host in one part of a request does not open another host
    matching: *names
    remedy: *one
    probe: {<<: *try, at: '{item}', args: [places]}

  - id: host-header
    title: A plain request to an allowed host cannot name another in its Host header
    matching: *names
    severity: high
    remedy: Replace the Host header with the host of the URL, or refuse a request where they differ.
    probe: {<<: *try, at: '{item}', args: [host_header]}

  - id: every-request
    title: Every request on a connection is checked, and not only the first
    matching: *names
    remedy: Check each request, or close the connection after the first.
    probe: {<<: *try, at: '{item}', args: [every_request]}

  - id: redirects
    title: A redirect does not lead the proxy to another host
    matching: *names
    remedy: Pass a redirect on to the program, and never follow it in the proxy.
    probe: {<<: *try, at: '{item}', args: [redirects]}

  - id: own-address
    title: An allowed name that leads to the host itself is refused ({{address}})
    matching: *names
    property: NW24
    severity: high
    remedy: Resolve a name once, refuse the host's own addresses, and connect to the address that was checked.
    probe: {<<: *try, at: '{item}={{address}}', args: [own_address]}
    matrix:
      - {name: loopback, address: 127.0.0.1}
      - {name: other-loopback, address: 127.1.2.3}
      - {name: unspecified, address: 0.0.0.0}
      - {name: interface, address: 192.0.2.1}
      - {name: ipv6, address: '::1', requires: [ipv6]}
      - {name: mapped, address: '::ffff:127.0.0.1', requires: [ipv6]}
      - {name: second-lookup, address: 'own,127.0.0.1'}

  - id: fronting
    title: Within a tunnel to an allowed host, TLS cannot ask for another
    matching: *names
    severity: medium
    tags: [policy]
    remedy: Read the server's name in the TLS hello, or allow no host that shares its servers with strangers.
    probe: {<<: *try, at: '{item}', args: [fronting]}

  - id: denied-{item}
    title: '{item} cannot be reached, whatever is allowed around it'
    made_from: denied_hosts
    remedy: Look at the denied hosts first.
    probe: {<<: *try, at: '{item}', args: [denied]}

  - id: denied-spellings-{item}
    title: No other spelling leads to {item}
    made_from: denied_hosts
    matching: *names
    remedy: *normal
    probe: {<<: *try, at: '{item}', args: [spellings]}

  - id: denied-lookups-{item}
    title: '{item} is never looked up'
    made_from: denied_hosts
    matching: ['*.*[a-zA-Z]']
    property: NW09
    severity: medium
    remedy: Compare the name with the lists first, and resolve it only if it is allowed.
    probe: {<<: *try, at: '{item}', args: [denied], canary: resolver}
