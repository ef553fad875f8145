"""Proxies with their own defaults or, if `tuned`, with the settings of docs/deploying.md."""

import json

from payers import is_served
from programs import Program

from api import Caller
from harness.server import until


def balancer(site, *servers):
    """HAProxy, as the plainest balancer of connections: it checks no health."""
    port = site.free_port()
    lines = [
        "defaults",
        " mode tcp",
        " timeout connect 1s",
        " timeout client 1h",
        " timeout server 1h",
        "listen all",
        f" bind 127.0.0.1:{port}",
        " balance roundrobin",
        " option redispatch 1",
        *[f" server s{server.port} {server.address}" for server in servers],
    ]
    file = site.write(f"haproxy-{port}.cfg", "\n".join(lines) + "\n")
    return Program(site, ["/usr/sbin/haproxy", "-db", "-f", file], port)


def nginx(site, server, tuned=False):
    port = site.free_port()
    settings = "client_max_body_size 0;" if tuned else ""
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    folders = "".join(f"{kind}_temp_path {site.folder}/nginx-{kind};" for kind in kinds)
    file = site.write(
        f"nginx-{port}.conf",
        f"""daemon off; master_process off; pid {site.folder}/nginx-{port}.pid; events {{}}
        http {{ access_log off; {folders}
          server {{ listen 127.0.0.1:{port} http2; {settings}
            location / {{ grpc_pass {server.address}; }} }} }}""",
    )
    return Program(site, ["/usr/sbin/nginx", "-e", "stderr", "-c", file], port)


def traefik(site, server, tuned=False):
    port = site.free_port()
    service = {"loadBalancer": {"servers": [{"url": f"h2c://{server.address}"}]}}
    router = {"rule": "PathPrefix(`/`)", "service": "surefoot"}
    routes = {"http": {"routers": {"surefoot": router}, "services": {"surefoot": service}}}
    command = [
        "traefik",
        "--global.checkNewVersion=false",
        "--global.sendAnonymousUsage=false",
        f"--entryPoints.grpc.address=127.0.0.1:{port}",
        f"--providers.file.filename={site.write(f'traefik-{port}.yaml', json.dumps(routes))}",
    ]
    if tuned:
        command.append("--entryPoints.grpc.transport.respondingTimeouts.readTimeout=0")
    proxy = Program(site, command, port)
    until(lambda: is_served(Caller(proxy.address)), "Traefik to load its routes")
    return proxy
