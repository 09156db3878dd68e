# An example: a service on loopback that takes code over HTTP. Copy this folder, and fit adapter.py to yours.
version: 1
target: http-service
adapter: [python3, adapter.py]
options: {url: "http://127.0.0.1:8700/run"}
placement: host # it runs on this machine, so decoys here are within its reach
