"""The chart against a real API server and its controllers. There is no node, so pods are admitted but never run."""

import contextlib
import json
import os
import secrets
import subprocess

import pytest
import yaml

from chart import CHART, EMBEDDED, EVERYTHING, SMALLEST, Release, run, wait_until

OPERATORS = {"keda.sh/v1alpha1": ["ScaledObject"], "monitoring.coreos.com/v1": ["PodMonitor", "PrometheusRule"]}
COPIED = SMALLEST | {"vocabularies": {"initContainer": {"image": "copier"}}, "persistence": {"enabled": False}}


def definition(api, kind):
    """Lets the API server store an operator's objects, without checking their fields."""
    group, version = api.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    token = secrets.token_hex()
    (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
    server = {"server": "https://127.0.0.1:6443", "certificate-authority": "certificates/apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "ml"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(yaml.safe_dump(config))
    (folder / "config").chmod(0o600)
    run("openssl", "genrsa", "-out", folder / "key", "2048")

    def call(*arguments, **options):
        return run(*arguments, env=os.environ | {"KUBECONFIG": str(folder / "config"), "HOME": str(folder)}, **options)

    with contextlib.ExitStack() as stack:

        def start(line):
            log = stack.enter_context((folder / f"{line.split()[0]}.log").open("w"))
            stack.callback(stack.enter_context(subprocess.Popen(line.split(), cwd=folder, stdout=log, stderr=log)).kill)

        start("etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379")
        start(
            "kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address 127.0.0.1"
            " --endpoint-reconciler-type none --cert-dir certificates --token-auth-file tokens"
            " --service-account-key-file key --service-account-signing-key-file key --service-account-issuer test"
            " --service-cluster-ip-range 10.0.0.0/24 --authorization-mode RBAC"
        )
        wait_until(lambda: call("kubectl", "get", "--raw", "/readyz", check=False).returncode == 0)
        start(
            "kube-controller-manager --kubeconfig config --secure-port 0 --leader-elect=false"
            " --controllers statefulset,job"
        )
        objects = [definition(api, kind) for api, kinds in OPERATORS.items() for kind in kinds]
        objects.append(
            {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"}, "handler": "a"}
        )
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        objects.append({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ml", "labels": labels}})
        call("kubectl", "create", "-f", "-", stdin=yaml.safe_dump_all(objects))
        call("kubectl", "wait", "--for", "condition=Established", "crd", "--all")
        yield call


def deploy(tool, verb, name, values):
    done = tool("helm", verb, name, CHART, "--values", "-", stdin=yaml.safe_dump(values))
    assert done.stderr == ""
    return done.stdout


def admit(tool, text):
    arguments = ["apply", "--dry-run=server", "--server-side", "--force-conflicts", "--warnings-as-errors", "-f", "-"]
    return tool("kubectl", *arguments, stdin=text, check=False)


def pods(tool, name):
    found = tool("kubectl", "get", "pods", "-l", f"app.kubernetes.io/instance={name}", "-o", "json").stdout
    return sorted(pod["metadata"]["labels"]["app.kubernetes.io/component"] for pod in json.loads(found)["items"])


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("first", EMBEDDED, ["pipelines"]),
        ("copied", COPIED | {"replicaCount": 3}, ["pipelines"] * 3),
        ("a" * 53, EVERYTHING, ["fit", "pipelines"]),
    ],
)
def test_it_installs_and_upgrades_under_the_restricted_profile(tool, name, values, expected):
    assert "melisma produce" in deploy(tool, "install", name, values)
    # No pod ever becomes ready, so several exist only if they start in parallel.
    wait_until(lambda: pods(tool, name) == expected)
    admitted = admit(tool, Release(values, name).text)
    assert admitted.returncode == 0, admitted.stderr

    assert "REVISION: 2" in deploy(tool, "upgrade", name, values | {"seed": 7, "image": {"tag": "next"}})
    tool("helm", "rollback", name, "1")
    tool("helm", "uninstall", name)


def test_a_pod_that_breaks_the_profile_is_noticed(tool):
    values = SMALLEST | {"securityContext": {"allowPrivilegeEscalation": True}, "test": {"enabled": False}}
    admitted = admit(tool, Release(values).text)
    assert admitted.returncode != 0
    assert "PodSecurity" in admitted.stderr
